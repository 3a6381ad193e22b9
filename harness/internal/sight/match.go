package sight

import (
	"cmp"
	"errors"
	"image"
	"math"
	"slices"
)

// A Pattern is the opaque pixels of a small picture.
type Pattern struct {
	Size image.Point
	// dots go round its colours, the rarest first, so that a wrong place is soon given up.
	dots []dot
}

type dot struct {
	at     image.Point
	colour [3]byte
}

// NewPattern leaves out the pixels that are at all transparent, since what is behind them shows.
func NewPattern(picture *image.NRGBA) (*Pattern, error) {
	var byColour [512][]dot
	for y := range picture.Rect.Dy() {
		for x := range picture.Rect.Dx() {
			if c := picture.Pix[y*picture.Stride+4*x:]; c[3] == 0xff {
				i := int(c[0]>>5)<<6 | int(c[1]>>5)<<3 | int(c[2]>>5)
				byColour[i] = append(byColour[i], dot{image.Pt(x, y), [3]byte(c)})
			}
		}
	}
	groups := slices.DeleteFunc(byColour[:], func(dots []dot) bool { return dots == nil })
	if len(groups) == 0 {
		return nil, errors.New("it has no opaque pixel to look for")
	}
	slices.SortStableFunc(groups, func(a, b []dot) int { return len(a) - len(b) })
	p := &Pattern{Size: picture.Rect.Size()}
	for turn := 0; len(groups) > 0; turn++ {
		for _, dots := range groups {
			const prime = 2_147_483_647 // steps of it reach every dot, and spread them out
			p.dots = append(p.dots, dots[int64(turn)*prime%int64(len(dots))])
		}
		for len(groups) > 0 && len(groups[0]) == turn+1 {
			groups = groups[1:]
		}
	}
	return p, nil
}

// Pixels counts those that are looked for.
func (p *Pattern) Pixels() int { return len(p.dots) }

// A Tolerance is how closely a pattern must match, on the scale of a golden's.
type Tolerance struct {
	Threshold float64
	MaxPixels int
}

// widest is the distance of the two least alike colours.
const widest = 35215 << 16

func (t Tolerance) limit() int64 { return int64(t.Threshold * t.Threshold * widest) }

// distance is the square of that in YIQ, with the weights that goldens have.
func distance(a [3]byte, b []byte) int64 {
	red, green, blue := int64(a[0])-int64(b[0]), int64(a[1])-int64(b[1]), int64(a[2])-int64(b[2])
	y, i, q := 13924*red+27328*green+5333*blue, 21357*red-9825*green-11532*blue, 6131*red-15152*green+9021*blue
	return (y*y + i*i + q*q) >> 16
}

// A Match is a place for a pattern.
type Match struct {
	Box image.Rectangle
	// Off counts the pixels that are beyond the threshold, and Needs is the threshold at which none would be.
	Off   int
	Needs float64
}

// places gives where the pattern's corner can be.
func (p *Pattern) places(frame *image.RGBA) image.Rectangle {
	return image.Rectangle{frame.Rect.Min, frame.Rect.Max.Sub(p.Size).Add(image.Pt(1, 1))}
}

// cost adds up how far off some dots are at a place. It gives up at the bound, or when more than mayMiss are beyond the limit.
func cost(dots []dot, frame *image.RGBA, x, y int, bound, limit int64, mayMiss int) (sum int64) {
	pixels := frame.Pix[frame.PixOffset(x, y):]
	for i := range dots {
		d := distance(dots[i].colour, pixels[dots[i].at.Y*frame.Stride+4*dots[i].at.X:])
		if d > limit {
			mayMiss--
		}
		if sum += d; sum >= bound || mayMiss < 0 {
			return math.MaxInt64
		}
	}
	return sum
}

// Find gives the closest match within the tolerance, and of equal ones the first from the top.
func (p *Pattern) Find(frame *image.RGBA, t Tolerance) (box image.Rectangle, found bool) {
	places, limit, least := p.places(frame), t.limit(), int64(math.MaxInt64)
	for y := places.Min.Y; y < places.Max.Y && least > 0; y++ {
		for x := places.Min.X; x < places.Max.X; x++ {
			if c := cost(p.dots, frame, x, y, least, limit, t.MaxPixels); c < least {
				least, box, found = c, image.Rectangle{Max: p.Size}.Add(image.Pt(x, y)), true
			}
		}
	}
	return box, found
}

// Nearest gives the place that looks most like the pattern, unless the frame is too small for it.
// It ranks all places by a few dots, and the best of them by all.
func (p *Pattern) Nearest(frame *image.RGBA, t Tolerance) (m Match, ok bool) {
	const fewDots, shortlist = 64, 256
	type ranked struct {
		at   image.Point
		cost int64
	}
	var best []ranked
	byCost := func(a, b ranked) int { return cmp.Compare(a.cost, b.cost) }
	places, few, bound := p.places(frame), p.dots[:min(len(p.dots), fewDots)], int64(math.MaxInt64)
	for y := places.Min.Y; y < places.Max.Y; y++ {
		for x := places.Min.X; x < places.Max.X; x++ {
			if c := cost(few, frame, x, y, bound, widest, fewDots); c < bound {
				if best = append(best, ranked{image.Pt(x, y), c}); len(best) == 2*shortlist {
					slices.SortStableFunc(best, byCost)
					best, bound = best[:shortlist], best[shortlist-1].cost
				}
			}
		}
	}
	if best == nil {
		return m, false
	}
	for i, r := range best {
		best[i].cost = cost(p.dots, frame, r.at.X, r.at.Y, math.MaxInt64, widest, len(p.dots))
	}
	m.Box = image.Rectangle{Max: p.Size}.Add(slices.MinFunc(best, byCost).at)
	for _, d := range p.dots {
		far := distance(d.colour, frame.Pix[frame.PixOffset(m.Box.Min.X+d.at.X, m.Box.Min.Y+d.at.Y):])
		if m.Needs = max(m.Needs, min(math.Sqrt(float64(far)/widest), 1)); far > t.limit() {
			m.Off++
		}
	}
	return m, true
}
