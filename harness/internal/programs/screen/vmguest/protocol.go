// Package vmguest gives a screen to an Ebitengine game that was built as a guest
// of exp/vmhost.
//
// The lab stands between the two. To the game it is the host, which gives ticks
// and input, and that needs no display. It keeps the game's graphics commands until
// a frame is wanted, and then passes them to a vmhost in a process of its own.
package vmguest

import "image"

// Tag makes a game a guest, and EndpointVariable tells it where to connect.
const (
	Tag              = "ebitenginevmguest"
	EndpointVariable = "EBITENGINE_VM_ENDPOINT"
)

// The rest of this file is the part of Ebitengine's protocol that the lab uses. It
// is gob, which goes by the fields' names, and it is frozen within a release such as 2.10.
const handshake = "ebvm\x00\x00\x00\x01"

type hostKind int

const (
	setOutsideSize hostKind = iota
	advanceTick
	advanceFrame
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
	closeSession
	readAudio
	answerPixels
	answerMaxImageSize
	answerScale
	answerColorSpace
	textInputState
)

type hostMessage struct {
	Kind                        hostKind
	OutsideWidth, OutsideHeight float64
	ScreenWidth, ScreenHeight   int
	Code                        int
	X, Y                        float64
	Rune                        rune
	GamepadStates               []gamepadState
	Err                         string
	Pixels                      [][]byte
	MaxImageSize                int
	ScaleFactor                 float64
	ColorSpace                  int
	AudioPlayerID               int64
	AudioMaxLenInBytes          int
	TextInputID                 int64
	TextInputState              textState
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
	queryMaxImageSize
	queryScale
	queryColorSpace
	audioControls
	audioData
	requestedTPS
	_ // two kinds of vibration
	_
	textInputBegins
	textInputEnds
)

type guestMessage struct {
	Kind             guestKind
	Err              string
	Terminated       bool
	GraphicsCommands []command
	ReadImageID      imageID
	ReadRegions      []image.Rectangle
	AudioSampleRate  int
	AudioControls    []audioControl
	AudioPCM         []byte
	AudioEOF         bool
	RequestedTPS     int
	TextInputID      int64
}

type audioControl struct {
	ID              int64
	Playing, Closed bool
	Volume          float64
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
	sRGB          = 1
	// maxImageSize is what both of Mesa's software renderers can do.
	maxImageSize = 16384
)
