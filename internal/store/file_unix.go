//go:build !windows

package store

import "os"

// createNameless creates a file that only its user can read, and that is removed when the process exits or is killed.
func createNameless(dir string) (*os.File, error) {
	file, err := os.CreateTemp(dir, "pod-cleanup-")
	if err != nil {
		return nil, err
	}
	if err := os.Remove(file.Name()); err != nil {
		file.Close()
		return nil, err
	}
	return file, nil
}
