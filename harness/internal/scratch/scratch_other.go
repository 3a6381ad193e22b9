//go:build !linux

package scratch

import "os"

func base() string { return os.TempDir() }

// removeAtDeath leaves the folder to the next run. Only programs fill it, and they need Linux.
func removeAtDeath(string) (dismiss func()) { return func() {} }
