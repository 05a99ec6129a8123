// Package released tests that all which a release showed to scripts is still there: its variables, flags, exit codes,
// keys, metrics and some decisions. Each file in testdata has the facts that one release added, one on a line.
//
// After a release, freeze it: go test ./internal/dev/released -freeze 1.4.0
// A fact leaves its file only with an upgrade step in docs/changelog.md.
package released
