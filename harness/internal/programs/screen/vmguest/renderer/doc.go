// Package renderer is the process that draws the frames of Ebitengine games, with exp/vmhost.
// Any program that imports it becomes one when Mark is in its environment.
package renderer

// Mark is the name of a variable, which holds one of the jobs after it.
const (
	Mark     = "TREADLAB_RENDERER"
	Draw     = "draw"
	TellName = "name"
)
