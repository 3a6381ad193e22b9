package vmguest

import (
	"context"
	"image"
	"maps"
	"slices"
)

// maxBacklog is how many bytes of commands may wait for a frame to be wanted.
const maxBacklog = 32 << 20

// A canvas is the images of one process. They exist only as commands until one is read.
type canvas struct {
	ctx context.Context
	inventory
	backlog []command
	bytes   int
	host    *host // nil until the first read
	err     error // why the images are lost
	undo    *undo // during a look
}

// An inventory has the renderer's names for the game's images and shaders. The renderer serves many games.
type inventory struct {
	images     map[imageID]imageID
	shaders    map[shaderID]shaderID
	screen     imageID
	screenSize image.Point
}

// An undo takes back what a copy of the game has drawn.
type undo struct {
	before   inventory
	first    imageID // those from here on were made by the copy
	restores []command
}

// These count for the whole process, which runs one test at a time.
var (
	lastImage imageID
	sources   = [][]byte{[]byte(copyShader)} // each shader's, by its id less 1
)

func newCanvas(ctx context.Context) *canvas {
	return &canvas{ctx: ctx, inventory: inventory{images: map[imageID]imageID{}, shaders: map[shaderID]shaderID{}}}
}

func (c *canvas) add(commands []command) {
	if c.undo != nil {
		c.save(commands)
	}
	for _, cmd := range commands {
		if c.translate(&cmd) {
			c.backlog = append(c.backlog, cmd)
			c.bytes += 300 + 4*(len(cmd.Vertices)+len(cmd.Indices)+len(cmd.Uniforms))
			for _, pixels := range cmd.Pixels {
				c.bytes += len(pixels)
			}
		}
	}
	if c.bytes > maxBacklog {
		_, _ = c.exchange(nil) // it keeps the error, for when a frame is wanted
	}
}

// translate gives a command the renderer's names, and reports whether the renderer needs it.
func (c *canvas) translate(cmd *command) bool {
	own := cmd.ImageID
	switch cmd.Kind {
	case newImage, newScreen:
		lastImage++
		if c.images[own] = lastImage; cmd.Kind == newScreen {
			cmd.Kind, c.screen, c.screenSize = newImage, own, image.Pt(cmd.Width, cmd.Height)
		}
	case newShader: // each is compiled once, and kept
		i := slices.IndexFunc(sources, func(source []byte) bool { return slices.Equal(source, cmd.ShaderSource) })
		if i < 0 {
			i, sources = len(sources), append(sources, cmd.ShaderSource)
		}
		c.shaders[cmd.ShaderID] = shaderID(i + 1)
		return false
	case drawTriangles:
		cmd.Dst, cmd.ShaderID = c.images[cmd.Dst], c.shaders[cmd.ShaderID]
		for i, source := range cmd.Srcs {
			cmd.Srcs[i] = c.images[source]
		}
	case disposeImage:
		defer delete(c.images, own)
		if c.undo != nil && c.images[own] < c.undo.first {
			return false
		}
	case setVertices, writePixels:
	default:
		return false
	}
	cmd.ImageID = c.images[own]
	return true
}

// remember begins a look, and gives the function that puts every image back as it was.
func (c *canvas) remember() (restore func()) {
	c.undo = &undo{before: c.inventory, first: lastImage + 1}
	c.images, c.shaders = maps.Clone(c.images), maps.Clone(c.shaders)
	return func() {
		c.backlog = append(c.backlog, c.undo.restores...)
		c.disposeFrom(c.undo.first)
		c.inventory, c.undo = c.undo.before, nil
	}
}

// save copies the parts of older images that the commands will change.
func (c *canvas) save(commands []command) {
	changed := map[imageID]image.Rectangle{}
	for _, cmd := range commands {
		for _, r := range cmd.DstRegions {
			changed[cmd.Dst] = changed[cmd.Dst].Union(r.Region)
		}
		for i := 0; cmd.Kind == writePixels && i < len(cmd.Regions); i++ {
			changed[cmd.ImageID] = changed[cmd.ImageID].Union(cmd.Regions[i])
		}
	}
	for _, own := range slices.Sorted(maps.Keys(changed)) {
		id, area := c.undo.before.images[own], changed[own]
		if id == 0 || area.Empty() {
			continue
		}
		lastImage++
		whole := image.Rectangle{Max: area.Size()}
		c.backlog = append(append(c.backlog, command{Kind: newImage, ImageID: lastImage, Width: area.Dx(), Height: area.Dy()}), copyArea(lastImage, whole, id, area)...)
		c.undo.restores = slices.Concat(copyArea(id, area, lastImage, whole), []command{{Kind: disposeImage, ImageID: lastImage}}, c.undo.restores)
	}
}

const copyShader = `//kage:unit pixels
package main

func Fragment(to vec4, from vec2) vec4 { return imageSrc0UnsafeAt(from) }
`

func copyArea(dst imageID, to image.Rectangle, src imageID, from image.Rectangle) []command {
	vertices := make([]float32, 4*vertexFloats)
	for corner := range 4 {
		offset := image.Pt(corner%2*to.Dx(), corner/2*to.Dy())
		a, b := to.Min.Add(offset), from.Min.Add(offset)
		copy(vertices[corner*vertexFloats:], []float32{float32(a.X), float32(a.Y), float32(b.X), float32(b.Y)})
	}
	return []command{
		{Kind: setVertices, Vertices: vertices, Indices: []uint32{0, 1, 2, 1, 2, 3}},
		{
			Kind: drawTriangles, Dst: dst, Srcs: [4]imageID{src}, ShaderID: 1, DstRegions: []dstRegion{{to, 6}},
			Blend: blend{BlendFactorSourceRGB: 1, BlendFactorSourceAlpha: 1}, Uniforms: make([]uint32, fixedUniforms),
		},
	}
}

func (c *canvas) disposeFrom(first imageID) {
	for _, id := range slices.Sorted(maps.Values(c.images)) {
		if id >= first {
			c.backlog = append(c.backlog, command{Kind: disposeImage, ImageID: id})
		}
	}
}

// exchange has the renderer run the backlog, and answer the query if there is one.
func (c *canvas) exchange(query *guestMessage) (pixels [][]byte, err error) {
	if c.err == nil && c.host == nil {
		c.host, c.err = sharedHost(c.ctx)
	}
	if c.err == nil {
		pixels, c.err = c.host.render(c.ctx, c.backlog, query)
	}
	c.backlog, c.bytes = nil, 0
	return pixels, c.err
}

func (c *canvas) read(own imageID, regions []image.Rectangle) ([][]byte, error) {
	return c.exchange(&guestMessage{Kind: queryPixels, ReadImageID: c.images[own], ReadRegions: regions})
}

// picture reads the screen, as it would look on black.
func (c *canvas) picture(size image.Point) (_ *image.RGBA, err error) {
	bounds := image.Rectangle{Max: size}
	var pixels [][]byte
	if c.images[c.screen] == 0 || c.screenSize != size { // nothing has been drawn at this size
		pixels = [][]byte{make([]byte, 4*size.X*size.Y)}
	} else if pixels, err = c.read(c.screen, []image.Rectangle{bounds}); err != nil {
		return nil, err
	}
	for i := 3; i < len(pixels[0]); i += 4 {
		pixels[0][i] = 0xff
	}
	return &image.RGBA{Pix: pixels[0], Stride: 4 * bounds.Dx(), Rect: bounds}, nil
}

func (c *canvas) close() {
	if c.host != nil {
		c.disposeFrom(0)
		_, _ = c.exchange(nil) // a renderer that fails is not used again
	}
	c.backlog, c.host = nil, nil
}
