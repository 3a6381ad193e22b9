package sight

import "image"

// A plane is one measure of a picture's pixels, in which the ink that is sought is high.
type plane struct {
	*image.Gray
	// dark says that the ink is darker than its ground.
	dark bool
}

// planesOf gives those for light ink, for ink of a strong colour, and for dark ink.
func planesOf(picture *image.RGBA) [3]plane {
	bounds := image.Rectangle{Max: picture.Rect.Size()}
	light, strong, dark := image.NewGray(bounds), image.NewGray(bounds), image.NewGray(bounds)
	for y, at := 0, 0; y < bounds.Max.Y; y++ {
		for row := picture.Pix[y*picture.Stride:][:4*bounds.Max.X]; len(row) >= 4; row, at = row[4:], at+1 {
			luma := byte((77*int(row[0]) + 150*int(row[1]) + 29*int(row[2])) >> 8)
			light.Pix[at], strong.Pix[at], dark.Pix[at] = luma, max(row[0], row[1], row[2]), 255-luma
		}
	}
	return [...]plane{{light, false}, {strong, false}, {dark, true}}
}

// A run is pixels in a row that are all above a level.
type run struct {
	y, from, to int32
	blob        int32 // at first, an earlier run that it touches
	peak        byte
}

// A blob is touching pixels that are all above a level.
type blob struct {
	box  image.Rectangle
	area int
	peak byte
}

// A blobFinder keeps its memory from one call to the next.
type blobFinder struct {
	runs  []run
	blobs []blob
}

// find gives the blobs of a part of a plane, and leaves their runs in f.runs.
func (f *blobFinder) find(p *image.Gray, area image.Rectangle, level byte) []blob {
	runs := f.runs[:0]
	root := func(i int32) int32 {
		for runs[i].blob != i {
			runs[i].blob = runs[runs[i].blob].blob
			i = runs[i].blob
		}
		return i
	}
	for y, above := area.Min.Y, 0; y < area.Max.Y; y++ {
		row, first := p.Pix[y*p.Stride:][:area.Max.X], len(runs)
		for x := area.Min.X; x < len(row); x++ {
			if row[x] <= level {
				continue
			}
			r := run{y: int32(y), from: int32(x), blob: int32(len(runs))}
			for ; x < len(row) && row[x] > level; x++ {
				r.peak = max(r.peak, row[x])
			}
			r.to = int32(x)
			runs = append(runs, r)
			for above < first && runs[above].to < r.from {
				above++
			}
			for i := above; i < first && runs[i].from <= r.to; i++ {
				a, b := root(int32(i)), root(r.blob)
				runs[max(a, b)].blob = min(a, b)
			}
		}
		above = first
	}
	f.runs, f.blobs = runs, f.blobs[:0]
	for i := range runs {
		r := &runs[i]
		if r.blob == int32(i) {
			r.blob, f.blobs = int32(len(f.blobs)), append(f.blobs, blob{})
		} else {
			r.blob = runs[r.blob].blob
		}
		b := &f.blobs[r.blob]
		b.box, b.area, b.peak = b.box.Union(image.Rect(int(r.from), int(r.y), int(r.to), int(r.y)+1)), b.area+int(r.to-r.from), max(b.peak, r.peak)
	}
	return f.blobs
}
