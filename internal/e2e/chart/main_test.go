//go:build cluster

// Package chart tests the chart and the manual's examples, with Helm and a real API server.
package chart

import (
	"testing"

	"pod-cleanup/internal/e2e"
)

func TestMain(m *testing.M) { e2e.Main(m) }
