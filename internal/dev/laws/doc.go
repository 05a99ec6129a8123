// Package laws has one test for each law in docs/architecture.md. A law must be true for every cluster and all
// settings, so each test checks it on every small family (small_test.go) and on large random clusters (random_test.go).
//
// Add a new fact about an object to facts_test.go, and a new setting to settings_test.go. Both kinds of example are
// generated from those files.
package laws
