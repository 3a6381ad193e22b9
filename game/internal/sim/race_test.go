//go:build race

package sim

// many is fewer under the race detector, which is ten times slower and has
// nothing to find in code with no goroutines.
func many(n int) int { return max(n/15, 1) }
