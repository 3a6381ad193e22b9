package hud

// InputKind says what a person did.
type InputKind uint8

// The kinds of input.
const (
	Press   InputKind = iota // Key went down
	Release                  // Key came up
	Typed                    // Text was typed
	Mouse                    // the cursor moved to X, Y
	Wheel                    // by Steps; away from the person is positive, and zooms in
	Resize                   // the window is now Width by Height, at Scale
)

// Key is a key or mouse button, by its name in lower case: "1", "r", "tab",
// "enter", "f12". The buttons are "left" and "right", so the arrows are
// "arrowleft" and so on.
type Key string

// The mouse buttons.
const (
	LeftButton  Key = "left"
	RightButton Key = "right"
)

// Subpixels is how many steps of the cursor make a pixel.
const Subpixels = 256

// Input is one thing that a person, or a script, does. Pixels are the
// window's own, before the display's scale.
type Input struct {
	Kind          InputKind
	Key           Key
	Text          string
	X, Y          int // in Subpixels
	Steps         int
	Width, Height int
	Scale         int // device pixels to a pixel, in thousandths
}
