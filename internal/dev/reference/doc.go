// Package reference is a second, naive implementation of the manual, which tests the built binary from outside. It
// imports nothing from the product, so it also finds bugs in parsing, conversion, filters, the chart and the transport.
//
//	a generator -> Kubernetes objects -> an API server in memory <- the binary, with flags or the chart's variables
//	            \-> the reading: what must be deleted or kept    == what was deleted
//
// The reading is the files manual_*_test.go. Write it from docs/, and not from the product's code. It has
// the manual's shape and words: manual_protections_test.go has a function for each row of the tables of protections in
// protections.md, and manual_rules_test.go one for each deletion rule. The other files define the terms that those use.
//
// Add a new fact to draw_objects_test.go, and a new setting to draw_settings_test.go.
package reference
