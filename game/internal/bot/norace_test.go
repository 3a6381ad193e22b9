//go:build !race

package bot_test

import "testing"

// seeds is fewer under `make test` than under `make stress`.
func seeds(n int) int {
	if testing.Short() {
		return max(n/5, 1)
	}
	return n
}
