//go:build !race

package sim

import "testing"

// many is fewer under `make test` than under `make stress`.
func many(n int) int {
	if testing.Short() {
		return max(n/4, 1)
	}
	return n
}
