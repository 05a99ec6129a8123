//go:build cluster

// Package cluster tests the built binary against a real API server.
package cluster

import (
	"testing"

	"pod-cleanup/internal/e2e"
)

func TestMain(m *testing.M) { e2e.Main(m) }
