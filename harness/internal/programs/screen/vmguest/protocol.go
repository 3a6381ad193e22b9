// Package vmguest gives a display, controls and a loudspeaker to an Ebitengine game that
// was built with the patch in gosim/patch/_ebitengine.
//
// The game runs a frame at each refresh, and that needs no display. The lab keeps its graphics
// commands until a frame is wanted, and then passes them to an exp/vmhost in a process of its own.
package vmguest

import "image"

// This file is the part of exp/vmhost's protocol that the lab uses: with the renderer, and within
// what it says to a game. It is gob, which goes by the fields' names.
const handshake = "ebvm\x00\x00\x00\x01"

type hostKind int

const (
	_ hostKind = iota
	advanceTick
	_
	pressKey
	releaseKey
	moveCursor
	pressButton
	releaseButton
	scrollWheel
	typeRune
	updateGamepads
	pressTouch
	_ // a move, which is the same as a press
	releaseTouch
	textInputState hostKind = 20
	// The lab's own, which only the patch knows.
	moveCursorBy hostKind = 100
	closeWindow  hostKind = 101
)

type hostMessage struct {
	Kind           hostKind
	Code           int
	X, Y           float64
	Rune           rune
	GamepadStates  []gamepadState
	Err            string
	Pixels         [][]byte
	TextInputID    int64
	TextInputState textState
}

type textState struct {
	Text                                           string
	ReplacementStartInBytes, ReplacementEndInBytes int
	CommitKind                                     int
}

type gamepadState struct {
	ID              int
	SDLID, Name     string
	Axes            []float64
	Buttons         []bool
	StandardAxes    map[int]float64
	StandardButtons map[int]buttonState
}

type buttonState struct {
	Pressed bool
	Value   float64
}

type guestKind int

const (
	done guestKind = iota
	graphics
	queryPixels
)

type guestMessage struct {
	Kind             guestKind
	GraphicsCommands []command
	ReadImageID      imageID
	ReadRegions      []image.Rectangle
}

type (
	commandKind int
	imageID     int64 // 0 is none
	shaderID    int64
)

const (
	setVertices commandKind = iota + 4
	newImage
	newScreen
	newShader
	drawTriangles
	_
	writePixels
	_
	disposeImage
)

type command struct {
	Kind          commandKind
	Vertices      []float32
	Indices       []uint32
	ImageID       imageID
	Width, Height int
	ShaderID      shaderID
	ShaderSource  []byte
	Dst           imageID
	Srcs          [4]imageID
	DstRegions    []dstRegion
	IndexOffset   int
	Blend         blend
	Uniforms      []uint32
	Regions       []image.Rectangle
	Pixels        [][]byte
}

type dstRegion struct {
	Region     image.Rectangle
	IndexCount int
}

type blend struct {
	BlendFactorSourceRGB, BlendFactorSourceAlpha           uint8
	BlendFactorDestinationRGB, BlendFactorDestinationAlpha uint8
	BlendOperationRGB, BlendOperationAlpha                 uint8
}

const (
	vertexFloats = 12
	// fixedUniforms is how many words every shader takes.
	fixedUniforms = 46
)
