package sim

import "github.com/treadlab/treadlab/game/internal/field"

// Rand is a SplitMix64 generator. Its whole state is one word, which any seed
// may fill.
type Rand struct{ State uint64 }

// NewRand makes one of a seed's independent streams.
func NewRand(seed, stream uint64) Rand {
	r := Rand{seed}
	return Rand{r.next() ^ stream*0xd1342543de82ef95}
}

func (r *Rand) next() uint64 {
	r.State += 0x9e3779b97f4a7c15
	z := r.State
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

// Below draws a number in 0..n-1.
func (r *Rand) Below(n int32) int32 { return int32((r.next() >> 32) * uint64(n) >> 32) }

// Angle draws a direction.
func (r *Rand) Angle() Angle { return Angle(r.Below(int32(FullTurn))) }

// Near draws a point evenly from the disc round p.
func (r *Rand) Near(p Point, radius Dist) Point {
	for {
		dx, dy := r.Below(int32(2*radius+1)), r.Below(int32(2*radius+1))
		if q := (Point{p.X + Dist(dx) - radius, p.Y + Dist(dy) - radius}); Within(p, q, radius) {
			return q
		}
	}
}

// Walk walks the generator's state.
func (r *Rand) Walk(w *field.Walker) { field.Bits(w, "state", &r.State) }
