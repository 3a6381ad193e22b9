package ground

import (
	"image"
	"image/color"

	"github.com/treadlab/treadlab/game/internal/hud"
	"github.com/treadlab/treadlab/game/internal/render/paint"
	"github.com/treadlab/treadlab/game/internal/sim"
)

var (
	stone  = hud.RGB(0xC4BFB0)
	leaves = [...][3]color.NRGBA{
		{hud.RGB(0x2B5A3D), hud.RGB(0x3A7347), hud.RGB(0x548E52)},
		{hud.RGB(0x25523F), hud.RGB(0x316A4B), hud.RGB(0x468459)},
		{hud.RGB(0x356238), hud.RGB(0x4A7F43), hud.RGB(0x6B9D4F)},
	}
)

// Below these sizes of tile, in pixels, things are too small to draw.
const (
	leastForTrees  = 4
	leastForRoads  = 7
	leastForDetail = 14
)

// props are the sprites that stand on the ground, each about its own origin.
type props struct {
	trees                  [9]*image.RGBA
	tufts, stones, ripples [4]*image.RGBA
}

func newProps(size int) (p props) {
	sprite := func(reach int, draw func(*paint.Canvas, paint.Pose, int), n int) *image.RGBA {
		r := size*reach/100 + 2
		img := image.NewRGBA(image.Rect(-r, -r, r, r))
		draw(paint.On(img, img.Rect), paint.Pose{Size: size * paint.Px}, n)
		return img
	}
	for n := range p.trees {
		p.trees[n] = sprite(62, tree, n)
		posterize(p.trees[n], leaves[n%len(leaves)])
	}
	for n := range p.tufts {
		p.tufts[n], p.stones[n], p.ripples[n] = sprite(14, tuft, n), sprite(18, stones, n), sprite(20, ripple, n)
	}
	return p
}

// tree is a crown of lobes, lit from the north-west.
func tree(c *paint.Canvas, p paint.Pose, n int) {
	p.Size = p.Of(84 + 10*(n/len(leaves)))
	shades := leaves[n%len(leaves)]
	crown := func(p paint.Pose, radius int, ink color.NRGBA) {
		c.Disc(p.At, p.Of(radius*3/4), ink)
		for i := range 7 {
			lobe := p.Of(radius * (36 + paint.Hash(n, i, radius)%12) / 100)
			c.Disc(paint.Polar(p.At, p.Of(radius)-lobe, n*400+i*paint.Turn/7), lobe, ink)
		}
	}
	c.Disc(p.Moved(11, 14).At, p.Of(40), paint.Fade(shadow, 80))
	crown(p, 43, shades[0])
	crown(p.Moved(-4, -5), 34, shades[1])
	crown(p.Moved(-10, -12), 19, shades[2])
}

// posterize keeps a tree to its shades, the tones half way between them and its
// shadow. Woods are the bulk of a frame's PNG, and this makes them pack.
func posterize(img *image.RGBA, shades [3]color.NRGBA) {
	tones := color.Palette{
		color.Transparent, paint.Fade(shadow, 80), paint.Fade(paint.Mix(shades[0], shadow, 50), 165),
		shades[0], paint.Mix(shades[0], shades[1], 128), shades[1], paint.Mix(shades[1], shades[2], 128), shades[2],
	}
	for y := img.Rect.Min.Y; y < img.Rect.Max.Y; y++ {
		for x := img.Rect.Min.X; x < img.Rect.Max.X; x++ {
			img.Set(x, y, tones.Convert(img.At(x, y)))
		}
	}
}

// tuft is some blades of grass or, for one in four, flowers.
func tuft(c *paint.Canvas, p paint.Pose, n int) {
	if n == 0 {
		for _, at := range [][2]int{{-7, 3}, {2, -6}, {8, 6}} {
			c.Disc(p.Point(at[0], at[1]), p.Of(3), hud.RGB(0xD5DE9E))
		}
		return
	}
	for i := -1; i <= 1; i++ {
		c.Polygon(hud.RGB(0x5E8C4C), p.Point(i*5-3, 7), p.Point(i*5+3, 7), p.Point(i*9+n-2, -11+i*i*(3+n)))
	}
}

func stones(c *paint.Canvas, p paint.Pose, n int) {
	p.Angle = n * 1300
	rock := func(p paint.Pose, ink color.NRGBA) {
		c.Polygon(ink, p.Point(-9, -4), p.Point(-1, -9), p.Point(8, -3), p.Point(6+n, 6), p.Point(-5, 7))
	}
	rock(p.Moved(3, 4), paint.Fade(shadow, 110))
	rock(p, paint.Mix(stone, dirt, 90+40*n))
}

func ripple(c *paint.Canvas, p paint.Pose, n int) {
	c.Line(p.Of(4), paint.Fade(foam, 50+15*n), p.Point(-18, 2), p.Point(-9, -2), p.Point(0, 2), p.Point(9, -2), p.Point(18, 2))
}

// furnish adds what stands on a tile, and what reaches over from its neighbours.
func (k *kit) furnish(c *paint.Canvas, t sim.Tile, h hood) {
	if k.size >= leastForDetail && t.OnMap() {
		k.detail(c, t, h)
	}
	block := image.Rect(0, 0, k.size, k.size)
	for i := range h {
		if dx, dy := i%3-1, i/3-1; h.at(dx, dy) == sim.Wall {
			c.Rect(block.Add(image.Pt(dx*k.size+k.size/7, dy*k.size+k.size/6)), paint.Fade(shadow, 80))
		}
	}
	if h.at(0, 0) == sim.Wall {
		k.wall(c, h, block)
	}
	for i := range h {
		if dx, dy := i%3-1, i/3-1; h.at(dx, dy) == sim.Forest && k.size >= leastForTrees {
			k.plant(c, int(t.X)+dx, int(t.Y)+dy, image.Pt(dx, dy).Mul(k.size))
		}
	}
}

// woodsRepeat is how many tiles apart a row's trees repeat. The ragged edges of
// the woods hide it from the eye, and a PNG gains by it.
const woodsRepeat = 4

// plant draws the two trees of the tile x, y, whose corner is at a pixel.
func (k *kit) plant(c *paint.Canvas, x, y int, corner image.Point) {
	x = (x + woodsRepeat) % woodsRepeat
	flip := paint.Hash(x, y, 4) & 1
	for i := range 2 {
		luck := paint.Hash(x, y, 5+i)
		at := image.Pt(20+40*(i^flip)+luck%21, 18+44*i+luck>>8%21).Mul(k.size).Div(100)
		c.Sprite(k.props.trees[luck>>16%len(k.props.trees)], corner.Add(at))
	}
}

// detail is the small things, which stay inside their tile.
func (k *kit) detail(c *paint.Canvas, t sim.Tile, h hood) {
	scatter := func(sprites [4]*image.RGBA, tries, chance int) {
		for i := range tries {
			if luck := paint.Hash(int(t.X), int(t.Y), 8+i); luck%100 < chance {
				at := image.Pt(22+luck>>7%56, 22+luck>>14%56).Mul(k.size).Div(100)
				c.Sprite(sprites[luck>>22%len(sprites)], at)
			}
		}
	}
	switch line := max(1, k.size/30); h.at(0, 0) {
	case sim.Grass:
		if h.field(sim.Water, sim.Road, sim.Bridge, sim.DepotFloor, sim.Rubble) == (field{}) {
			scatter(k.props.tufts, 2, 30)
		}
	case sim.Rubble:
		scatter(k.props.stones, 3, 75)
	case sim.Water:
		if wet := h.field(sim.Water); min(wet[1], wet[3], wet[5], wet[7]) > 0 {
			scatter(k.props.ripples, 1, 45)
		}
	case sim.DepotFloor:
		if h.at(-1, 0) == sim.DepotFloor {
			c.Rect(image.Rect(0, 0, line, k.size), paint.Fade(concreteEdge, 110))
		}
		if h.at(0, -1) == sim.DepotFloor {
			c.Rect(image.Rect(0, 0, k.size, line), paint.Fade(concreteEdge, 110))
		}
	}
}

// wall draws the tile's own wall, which fills block.
func (k *kit) wall(c *paint.Canvas, h hood, block image.Rectangle) {
	mortar, line := paint.Mix(stone, shadow, 95), max(1, k.size/30)
	c.Rect(block, mortar)
	top := block
	if h.at(0, 1) != sim.Wall {
		top.Max.Y -= k.size / 6
		c.Rect(image.Rect(0, top.Max.Y, k.size, k.size), paint.Mix(stone, shadow, 140))
	}
	for course := range 3 {
		for i := range 3 {
			x := (2*i - course&1) * k.size / 4
			brick := image.Rect(x+line, course*top.Dy()/3+line, x+k.size/2, (course+1)*top.Dy()/3)
			c.Rect(brick, paint.Mix(stone, dirt, paint.Hash(course, i, 0)%70))
		}
	}
}
