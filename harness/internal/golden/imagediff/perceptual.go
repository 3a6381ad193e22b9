package imagediff

import "image"

// The threshold has the scale of pixelmatch's, which Playwright uses too: the
// weighted distance of two colours in YIQ, each laid over white. It is worked
// out in integers, so that a golden passes or fails alike on every CPU.

const (
	// widestDistance is the squared distance of the two least alike colours.
	widestDistance = 35215
	// One step of an 8-bit sample is fine in a yiq, and coarse in a distance.
	fine   = 255 * 100_000_000
	coarse = 10_000
	// weightScale is the unit of the weights of Y, I and Q.
	weightScale = 10_000
)

type yiq struct{ y, i, q int64 }

func (p pixel) yiq() yiq {
	overWhite := func(shift int) int64 { return 255*255 - (255-int64(p>>shift&0xff))*p.alpha() }
	r, g, b := overWhite(0), overWhite(8), overWhite(16)
	return yiq{
		y: 29889531*r + 58662247*g + 11448223*b,
		i: 59597799*r - 27417610*g - 32180189*b,
		q: 21147017*r - 52261711*g + 31114694*b,
	}
}

func distance(a, b yiq) int64 {
	y, i, q := (a.y-b.y)/(fine/coarse), (a.i-b.i)/(fine/coarse), (a.q-b.q)/(fine/coarse)
	return 5053*y*y + 2990*i*i + 1957*q*q
}

func distanceLimit(threshold float64) int64 {
	return int64(threshold * threshold * (widestDistance * coarse * coarse * weightScale))
}

// looksAlike reports whether the eye would pass over the change at one pixel.
// A hole never looks like paint, though over white it may have the same colour.
func looksAlike(a, b *Picture, at image.Point, limit int64) bool {
	pa, pb := a.at(at), b.at(at)
	if gap := pa.alpha() - pb.alpha(); gap == 255 || gap == -255 {
		return false
	}
	return distance(pa.yiq(), pb.yiq()) <= limit || isAntialiased(a, b, at) || isAntialiased(b, a, at)
}

var around = [8]image.Point{{-1, -1}, {-1, 0}, {-1, 1}, {0, -1}, {0, 1}, {1, -1}, {1, 0}, {1, 1}}

// flatNeighbours equal neighbours make a pixel part of a flat area.
const flatNeighbours = 3

// isAntialiased reports whether a pixel of p is anti-aliasing: it lies on a slope
// of brightness, and one end of the slope is a flat area in both pictures.
func isAntialiased(p, other *Picture, at image.Point) bool {
	both := p.Rect.Intersect(other.Rect)
	own := p.at(at).yiq().y
	darkest, brightest := own, own
	var dark, bright image.Point
	level := onBorder(at, both)
	for _, step := range around {
		next := at.Add(step)
		if !next.In(both) {
			continue
		}
		switch y := p.at(next).yiq().y; {
		case y == own:
			level++
		case y < darkest:
			darkest, dark = y, next
		case y > brightest:
			brightest, bright = y, next
		}
	}
	if level >= flatNeighbours || darkest == own || brightest == own {
		return false
	}
	return p.flatAt(dark, both) && other.flatAt(dark, both) || p.flatAt(bright, both) && other.flatAt(bright, both)
}

func (p *Picture) flatAt(at image.Point, bounds image.Rectangle) bool {
	equal := onBorder(at, bounds)
	for _, step := range around {
		if next := at.Add(step); next.In(bounds) && p.at(next) == p.at(at) {
			equal++
		}
	}
	return equal >= flatNeighbours
}

// onBorder is 1 at the picture's edge, which stands in for one equal neighbour.
func onBorder(at image.Point, bounds image.Rectangle) int {
	if at.In(bounds.Inset(1)) {
		return 0
	}
	return 1
}
