//go:build !race

package bot_test

func seeds(n int) int { return n }
