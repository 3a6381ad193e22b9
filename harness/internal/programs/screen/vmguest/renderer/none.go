//go:build nowindow || !linux

package renderer

// Included reports whether this build has a renderer.
const Included = false
