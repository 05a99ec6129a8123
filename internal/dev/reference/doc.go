// Package reference is a second, naive reading of the manual, which meets the built binary from outside.
// It imports nothing of the product, so it also sees faults in parsing, conversion, filters, the chart and the
// transport.
//
//	a generator -> Kubernetes objects -> an API server in memory <- the binary, with flags or the chart's variables
//	            \-> the reading: what must go, what must stay    == what went
//
// The reading is the files manual_*_test.go. A comment that begins with > quotes the manual, and a test holds it to
// that.
// A new fact goes into draw_objects_test.go, and a new setting into draw_settings_test.go.
package reference
