package paint

import (
	"image"
	"math"

	"github.com/treadlab/treadlab/game/internal/sim"
)

// Turn is a full turn. Angles are the rules' own: thousandths of a radian,
// clockwise from the east.
const Turn = int(sim.FullTurn)

// Sin gives size times the sine of an angle.
func Sin(size, angle int) int { return scaled(size, sim.Sin(sim.Angle(angle%Turn))) }

// Cos gives size times the cosine of an angle.
func Cos(size, angle int) int { return scaled(size, sim.Cos(sim.Angle(angle%Turn))) }

func scaled(size int, by int32) int { return (size*int(by) + sim.TrigOne/2) >> 16 }

// Polar gives the point that is radius from centre, at an angle.
func Polar(centre image.Point, radius, angle int) image.Point {
	return image.Pt(centre.X+Cos(radius, angle), centre.Y+Sin(radius, angle))
}

// Root is the square root of n, rounded down. Unlike the rest of package math,
// Sqrt is exactly rounded on every CPU.
func Root(n int) int { return int(math.Sqrt(float64(max(n, 0)))) }

// Length is the distance from the origin to d.
func Length(d image.Point) int { return Root(d.X*d.X + d.Y*d.Y) }

// A Pose places a figure that is drawn facing east, in hundredths of its size.
type Pose struct {
	At          image.Point
	Size, Angle int
}

// Point places the figure's point that is x ahead and y to the right.
func (p Pose) Point(x, y int) image.Point {
	cos, sin := Cos(p.Size, p.Angle), Sin(p.Size, p.Angle)
	return p.At.Add(image.Pt(x*cos-y*sin, x*sin+y*cos).Div(100))
}

// Of scales a length of the figure.
func (p Pose) Of(n int) int { return n * p.Size / 100 }

// Box gives the corners of one of the figure's rectangles.
func (p Pose) Box(x0, y0, x1, y1 int) []image.Point {
	return []image.Point{p.Point(x0, y0), p.Point(x1, y0), p.Point(x1, y1), p.Point(x0, y1)}
}

// Mirrored gives the outline whose right half is these x, y pairs.
func (p Pose) Mirrored(xy ...int) []image.Point {
	points := make([]image.Point, len(xy))
	for i := 0; i < len(xy); i += 2 {
		points[i/2], points[len(xy)-1-i/2] = p.Point(xy[i], xy[i+1]), p.Point(xy[i], -xy[i+1])
	}
	return points
}

// Moved gives the pose shifted across the picture, whichever way it faces.
func (p Pose) Moved(right, down int) Pose {
	p.At = p.At.Add(image.Pt(p.Of(right), p.Of(down)))
	return p
}

// Hash stirs three numbers into one that looks random.
func Hash(a, b, c int) int {
	h := uint32(a)*0x9E3779B1 ^ uint32(b)*0x85EBCA77 ^ uint32(c)*0xC2B2AE3D
	h = (h ^ h>>15) * 0x2C1B3C6D
	h = (h ^ h>>12) * 0x297A2D39
	return int((h ^ h>>15) >> 1)
}
