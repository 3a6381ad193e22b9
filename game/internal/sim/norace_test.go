//go:build !race

package sim

func many(n int) int { return n }
