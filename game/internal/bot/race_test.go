//go:build race

package bot_test

// seeds is fewer under the race detector, which is ten times slower and has
// nothing to find in code with no goroutines.
func seeds(int) int { return 1 }
