package netsim

import (
	"encoding/binary"
	"math/bits"
	"time"
)

// goldenRatio is 2^64 over the golden ratio: odd, and with no pattern.
const goldenRatio = 0x9e3779b97f4a7c15

// hash is a running hash that is the same on every machine. It is not a CRC,
// since all datagrams that end in their own CRC have the same one.
type hash uint64

func (h hash) word(w uint64) hash {
	x := (uint64(h) ^ w) * goldenRatio
	return hash(x ^ x>>32)
}

func (h hash) bytes(b []byte) hash {
	h = h.word(uint64(len(b)))
	for ; len(b) >= 8; b = b[8:] {
		h = h.word(binary.LittleEndian.Uint64(b))
	}
	var rest uint64
	for _, c := range b {
		rest = rest<<8 | uint64(c)
	}
	return h.word(rest)
}

// random is a SplitMix64 stream. It and the distributions below use integers
// alone, because math.Log and its kin differ between CPUs.
type random uint64

// newRandom gives the stream that belongs to a seed and a list of names.
func newRandom(seed uint64, names ...string) random {
	h := hash(goldenRatio).word(seed)
	for _, name := range names {
		h = h.bytes([]byte(name))
	}
	return random(h)
}

func (r *random) next() uint64 {
	*r += goldenRatio
	x := uint64(*r)
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// below draws from 0 to n-1.
func (r *random) below(n int64) int64 {
	high, _ := bits.Mul64(r.next(), uint64(n))
	return int64(high)
}

func (r *random) chance(s Share) bool { return s > 0 && r.below(int64(hundredPercent)) < int64(s) }

// jitter draws an offset whose mean is zero.
func (r *random) jitter(shape Distribution, size time.Duration) time.Duration {
	switch {
	case size == 0:
		return 0
	case shape == Normal:
		return r.normal(size)
	case shape == Pareto:
		return r.pareto(size)
	}
	return time.Duration(r.below(int64(2*size+1))) - size
}

// mostEarly bounds how far below zero jitter draws.
func mostEarly(shape Distribution, size time.Duration) time.Duration {
	if shape == Normal {
		return 6 * size
	}
	return size
}

// normal adds twelve uniform draws, which have a variance of 1 together and
// stay within six deviations of their mean.
func (r *random) normal(deviation time.Duration) time.Duration {
	const one = 1 << 16
	var sum uint64
	for range 3 {
		x := r.next()
		sum += x%one + x>>16%one + x>>32%one + x>>48
	}
	return deviation * (time.Duration(sum) - 6*(one-1)) / one
}

// pareto draws from a Pareto distribution of shape 3, cut off at ten times its
// least value. The largest of three uniform draws is distributed as the cube
// root of one, so its inverse has that shape.
func (r *random) pareto(deviation time.Duration) time.Duration {
	const (
		one = 1 << 21
		// The cut distribution, in millionths.
		least, most, mean, spread = 1_000_000, 10_000_000, 1_495_000, 751_648
	)
	x := r.next()
	draw := min(least*one/(1+max(x%one, x>>21%one, x>>42%one)), most)
	return deviation * (time.Duration(draw) - mean) / spread
}
