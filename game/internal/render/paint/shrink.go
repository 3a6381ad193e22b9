package paint

import (
	"encoding/binary"
	"image"
)

// Shrunk draws an opaque image into r, which is within the canvas and no larger
// than the image. Each pixel is the mean of those that it covers, so small text
// stays text.
func (c *Canvas) Shrunk(r image.Rectangle, img *image.RGBA) {
	from := img.Rect.Size()
	if r.Empty() || img.Rect.Empty() {
		return
	}
	starts := make([]int, r.Dx()+1)
	for x := range starts {
		starts[x] = x * from.X / r.Dx()
	}
	// Three channels add up side by side in one word.
	const lane = 21
	sums := make([]uint64, from.X)
	for y := range r.Dy() {
		top, bottom := y*from.Y/r.Dy(), (y+1)*from.Y/r.Dy()
		bottom = min(bottom, top+64)
		clear(sums)
		for sy := top; sy < bottom; sy++ {
			row := img.Pix[sy*img.Stride:][:4*from.X]
			for x := range sums {
				p := uint64(binary.LittleEndian.Uint32(row[4*x:]))
				sums[x] += p&0xFF | p>>8&0xFF<<lane | p>>16&0xFF<<(2*lane)
			}
		}
		row := c.Row(r.Min.X, r.Max.X, r.Min.Y+y)
		for x := range r.Dx() {
			covered := sums[starts[x]:min(starts[x+1], starts[x]+64)]
			var sum uint64
			for _, s := range covered {
				sum += s
			}
			n := uint32(max(len(covered)*(bottom-top), 1))
			mean := func(i int) uint32 { return uint32(sum>>(i*lane)&(1<<lane-1)) / n }
			binary.LittleEndian.PutUint32(row[4*x:], mean(0)|mean(1)<<8|mean(2)<<16|0xFF<<24)
		}
	}
}
