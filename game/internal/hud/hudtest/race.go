//go:build race

package hudtest

// Stride is how many cases of a sweep go by for each one that is tried. The
// race detector makes pixel work some ten times slower.
const Stride = 7
