//go:build !race

package hudtest

// Stride is how many cases of a sweep go by for each one that is tried.
const Stride = 1
