// Package e2e holds what the tests of the built binary, chart and image share. The tests are in
// its folders, by what they need: cluster an API server, chart Helm as well, and node a kubelet.
// They are behind build tags, so a plain go test needs only Go: make test sets "cluster", and
// make e2e sets "node".
package e2e
