package sim

import "math/bits"

// TrigOne is 1 in the results of Sin and Cos.
const TrigOne = 1 << 16

const (
	halfTurn    = FullTurn / 2
	quarterTurn = (FullTurn + 2) / 4
	slopeSteps  = 1024
)

var (
	units       = unitTable()
	arcTangents = arcTangentTable()
)

// A unit is a step of TrigOne in some direction.
type unit struct{ cos, sin int32 }

// unitTable sums the two Taylor series in fixed point, because math.Sin
// differs in its last bit between CPUs.
func unitTable() *[FullTurn]unit {
	const fine = 1 << 20
	table := new([FullTurn]unit)
	for a := range FullTurn {
		var sums [4]int64
		for n, term := int64(0), int64(TrigOne*fine); term != 0; n++ {
			sums[n%4] += term
			term = term * int64(a) / (1000 * (n + 1))
		}
		table[a] = unit{int32((sums[0] - sums[2] + fine/2) >> 20), int32((sums[1] - sums[3] + fine/2) >> 20)}
	}
	return table
}

// arcTangentTable has the angle of each slope from 0 to 1.
func arcTangentTable() *[slopeSteps + 1]Angle {
	var table [slopeSteps + 1]Angle
	a := Angle(0)
	for slope := range table {
		for (units[a].sin+units[a+1].sin)*slopeSteps < (units[a].cos+units[a+1].cos)*int32(slope) {
			a++
		}
		table[slope] = a
	}
	return &table
}

// Wrap brings an angle into 0..FullTurn-1.
func (a Angle) Wrap() Angle {
	if uint32(a) < uint32(FullTurn) {
		return a
	}
	return (a%FullTurn + FullTurn) % FullTurn
}

// TurnTo is the shortest turn from a to b, positive toward growing angles.
func (a Angle) TurnTo(b Angle) Angle { return (b - a + halfTurn).Wrap() - halfTurn }

// Sin is the sine of any angle, times TrigOne.
func Sin(a Angle) int32 { return units[a.Wrap()].sin }

// Cos is the cosine of any angle, times TrigOne.
func Cos(a Angle) int32 { return units[a.Wrap()].cos }

// Atan is the direction of a step of dx to the east and dy to the south.
func Atan(dx, dy Dist) Angle {
	x, y := abs(dx), abs(dy)
	swap := (x - y) & ((x - y) >> 31) // as in abs, a branch would be a coin toss
	long, short := uint64(max(x-swap, 1)), uint64(y+swap)
	a := arcTangents[(short*slopeSteps+long/2)/long]
	if y > x {
		a = quarterTurn - a
	}
	if dx < 0 {
		a = halfTurn + 1 - a
	}
	if dy < 0 {
		a = FullTurn - a
	}
	return a.Wrap()
}

// Bearing is the direction from one point to another.
func Bearing(from, to Point) Angle { return Atan(to.X-from.X, to.Y-from.Y) }

// Distance is the length from a to b, rounded down.
func Distance(a, b Point) Dist { return Dist(squareRoot(squared(a, b))) }

// Within reports whether a and b are no more than d apart.
func Within(a, b Point, d Dist) bool { return squared(a, b) <= int64(d)*int64(d) }

// A band is the strip of the map from north to south that holds a circle. It rules out most points for less than Within costs.
type band struct {
	west  Dist
	width uint32
}

func bandOf(centre Point, radius Dist) band { return band{centre.X - radius, uint32(2 * radius)} }

func (b band) has(x Dist) bool { return uint32(x-b.west) <= b.width }

// Along is the point at d from p in direction a.
func (p Point) Along(a Angle, d Dist) Point {
	u := units[a.Wrap()]
	return Point{
		p.X + Dist((int64(u.cos)*int64(d)+TrigOne/2)>>16),
		p.Y + Dist((int64(u.sin)*int64(d)+TrigOne/2)>>16),
	}
}

// Lerp is the point that lies num/den of the way from a to b.
func Lerp(a, b Point, num, den int32) Point {
	return Point{
		a.X + Dist(int64(b.X-a.X)*int64(num)/int64(den)),
		a.Y + Dist(int64(b.Y-a.Y)*int64(num)/int64(den)),
	}
}

// OnMap reports whether p lies on a tile of the map.
func (p Point) OnMap() bool {
	return uint32(p.X) < uint32(MapSize*OneTile) && uint32(p.Y) < uint32(MapSize*OneTile)
}

// Clamp is the point of the map that is nearest to p.
func (p Point) Clamp() Point {
	const last = MapSize*OneTile - 1
	return Point{min(max(p.X, 0), last), min(max(p.Y, 0), last)}
}

func squared(a, b Point) int64 {
	dx, dy := int64(a.X-b.X), int64(a.Y-b.Y)
	return dx*dx + dy*dy
}

func squareRoot(n int64) int64 {
	if n <= 0 {
		return 0
	}
	shift := (bits.Len64(uint64(n)) + 1) / 2
	root := (1<<shift + n>>shift) / 2
	for {
		next := (root + n/root) / 2
		if next >= root {
			return root
		}
		root = next
	}
}

// abs has no branch, which the CPU would guess wrong half the time.
func abs[T ~int32](v T) T { return (v ^ v>>31) - v>>31 }

// share is v times a number of thousandths.
func share[T ~int32](v T, thousandths int32) T { return T(int64(v) * int64(thousandths) / 1000) }
