package sight

import (
	"cmp"
	"image"
	"slices"

	"golang.org/x/image/draw"
)

// Tesseract is made for print on paper, and takes a game's buttons and scenery for pictures. So this file
// finds each row of letters by itself, and redraws it in black on white at the size that Tesseract reads best.

const (
	levelStep = 16
	// A letter rises by leastContrast above the level at which it is found. Its height is in pixels.
	leastContrast           = 20
	leastHeight, mostHeight = 5, 160
	// mostStrips bounds the time that a busy picture takes.
	mostStrips = 200
	// A strip is redrawn with letters of stripHeight, and stripMargin around them.
	stripHeight, stripMargin = 32, 10
)

// A strip is a row of blobs that may be a line of text.
type strip struct {
	plane
	box, last image.Rectangle // of all its blobs, and of the one furthest right
	// height is its highest blob's, and width the sum of theirs.
	height, width, blobs, area int
	level, peak                byte
	// levels counts those at which it is found. Text is found at many, and scenery at few.
	levels int
}

// stripsOf gives the likeliest first.
func stripsOf(picture *image.RGBA) (strips []strip) {
	var finder blobFinder
	for _, p := range planesOf(picture) {
		var groups [][]strip
		for level := levelStep; level < 256-leastContrast; level += levelStep {
			for _, s := range rowsOf(finder.find(p.Gray, p.Rect, byte(level)), byte(level)) {
				if s.plane = p; !s.standsOut() {
					continue
				}
				if i := slices.IndexFunc(groups, func(g []strip) bool { return alike(g[len(g)-1].box, s.box) }); i >= 0 {
					groups[i] = append(groups[i], s)
				} else {
					groups = append(groups, []strip{s})
				}
			}
		}
		for _, g := range groups {
			s := g[(len(g)-1)/2]
			if s.levels = len(g); s.levels >= 2 && s.levels*s.letters() >= 5 {
				strips = append(strips, s)
			}
		}
	}
	slices.SortStableFunc(strips, func(a, b strip) int { return cmp.Compare(b.levels*b.letters(), a.levels*a.letters()) })
	var kept []strip
	for _, s := range strips {
		if len(kept) < mostStrips && !slices.ContainsFunc(kept, func(k strip) bool {
			return k.dark == s.dark && 10*size(k.box.Intersect(s.box)) >= 8*size(s.box) && k.height < 2*s.height && 2*k.levels > s.levels
		}) {
			kept = append(kept, s)
		}
	}
	return kept
}

func size(r image.Rectangle) int { return r.Dx() * r.Dy() }

func alike(a, b image.Rectangle) bool {
	return a.Overlaps(b) && 10*size(a.Intersect(b)) >= 7*size(a.Union(b))
}

// letters guesses how many it has, since some may touch.
func (s *strip) letters() int { return max(s.blobs, s.width/s.height) }

// copies is how many times it is redrawn in a row. Tesseract makes little of a letter that stands alone, such as a score of 0.
func (s *strip) copies() int {
	if s.letters() == 1 && s.box.Dx() <= s.height {
		return 3
	}
	return 1
}

// rowsOf chains the blobs that could be letters.
func rowsOf(blobs []blob, level byte) (rows []strip) {
	blobs = slices.DeleteFunc(blobs, func(b blob) bool {
		w, h := b.box.Dx(), b.box.Dy()
		isSlab := w > 2*h && 10*b.area > 9*w*h
		return h < leastHeight || h > mostHeight || w > 12*h || 8*b.area < w*h || isSlab || b.peak-level < leastContrast
	})
	slices.SortStableFunc(blobs, func(a, b blob) int { return a.box.Min.X - b.box.Min.X })
	var open []int // the rows that may go on
	for _, b := range blobs {
		open = slices.DeleteFunc(open, func(i int) bool { return b.box.Min.X-rows[i].box.Max.X > 2*rows[i].height })
		n := slices.IndexFunc(open, func(i int) bool { return rows[i].leadsTo(b.box) })
		if n < 0 {
			n, open, rows = len(open), append(open, len(rows)), append(rows, strip{level: level})
		}
		s := &rows[open[n]]
		s.box, s.last, s.height, s.peak = s.box.Union(b.box), b.box, max(s.height, b.box.Dy()), max(s.peak, b.peak)
		s.width, s.blobs, s.area = s.width+b.box.Dx(), s.blobs+1, s.area+b.area
	}
	return rows
}

func (s *strip) leadsTo(next image.Rectangle) bool {
	low, high := min(s.last.Dy(), next.Dy()), max(s.last.Dy(), next.Dy())
	shared := min(s.last.Max.Y, next.Max.Y) - max(s.last.Min.Y, next.Min.Y)
	return 10*shared >= 6*low && high <= 2*low+1 && 4*(next.Min.X-s.box.Max.X) <= 7*max(s.height, high) && next.Max.X > s.box.Max.X
}

// standsOut reports whether it is one row, with clear ground around it. The holes within letters have none.
func (s *strip) standsOut() bool {
	if s.box.Dy() <= leastHeight && s.blobs < 3 || 2*s.box.Dy() > 3*s.height || 3*s.width < s.box.Dx() || s.blobs == 1 && 10*s.area > 8*size(s.box) {
		return false
	}
	reach := 2
	if s.letters() < 3 {
		reach = max(3, s.height/3)
	}
	around, inked := s.box.Inset(-reach).Intersect(s.Rect), 0
	for y := around.Min.Y; y < around.Max.Y; y++ {
		for _, v := range s.Pix[y*s.Stride:][around.Min.X:around.Max.X] {
			if v > s.level {
				inked++
			}
		}
	}
	stray := inked - s.area
	if s.letters() < 3 {
		return 20*stray <= size(around)-size(s.box)+s.area
	}
	return 6*stray <= size(around)-s.area
}

// redrawn gives it as Tesseract is to see it, and the part of the picture that lies within its margins.
func (s *strip) redrawn() (*image.Gray, image.Rectangle) {
	// There is room for dots, accents and punctuation. Whatever reaches beyond that is a border or another line.
	around := image.Rect(s.box.Min.X-s.height, s.box.Min.Y-s.height/3-1, s.box.Max.X+s.height, s.box.Max.Y+s.height/3+1)
	area := around.Intersect(s.Rect)
	var finder blobFinder
	blobs := finder.find(s.Gray, area, s.level)
	var counts [256]int
	for y := s.box.Min.Y; y < s.box.Max.Y; y++ {
		for _, v := range s.Pix[y*s.Stride:][s.box.Min.X:s.box.Max.X] {
			counts[v]++
		}
	}
	ground, ink := quantile(counts[:s.level+1], 50), int(s.level)+1+quantile(counts[s.level+1:], 80)
	ground = max(ground, 2*int(s.level)-ink-levelStep)
	out, inked := image.NewGray(area), s.box
	draw.Draw(out, area, image.White, image.Point{}, draw.Src)
	for _, r := range finder.runs {
		b := blobs[r.blob]
		part := image.Rect(int(r.from), int(r.y), int(r.to), int(r.y)+1)
		if !s.owns(b.box, part, around) {
			continue
		}
		inked = inked.Union(part)
		soft := part.Inset(-1).Intersect(area)
		for y := soft.Min.Y; y < soft.Max.Y; y++ {
			for x := soft.Min.X; x < soft.Max.X; x++ {
				out.Pix[out.PixOffset(x, y)] = byte(255 - min(max(255*(int(s.Pix[y*s.Stride+x])-ground)/(ink-ground), 0), 255))
			}
		}
	}
	inked = inked.Inset(-1).Intersect(area)
	inside := image.Rectangle{Max: inked.Size().Mul(stripHeight).Div(s.box.Dy())}.Add(image.Pt(stripMargin, stripMargin))
	step := image.Pt(inside.Dx(), 0)
	scaled := image.NewGray(inside.Union(inside.Add(step.Mul(s.copies() - 1))).Inset(-stripMargin))
	draw.Draw(scaled, scaled.Rect, image.White, image.Point{}, draw.Src)
	draw.CatmullRom.Scale(scaled, inside, out, inked, draw.Src, nil)
	soften(scaled)
	for i := 1; i < s.copies(); i++ {
		draw.Draw(scaled, inside.Add(step.Mul(i)), scaled, inside.Min, draw.Src)
	}
	return scaled, inked
}

// owns reports whether a run of a blob is a part of its text.
func (s *strip) owns(blob, run, around image.Rectangle) bool {
	switch {
	case !blob.In(around.Inset(1)): // a letter may touch a border
		return blob.Min.Y >= s.box.Min.Y && blob.Min.Y < Middle(s.box).Y && run.Dx() < s.height && run.Min.X > s.box.Min.X && run.Max.X < s.box.Max.X
	case blob.Overlaps(s.box):
		return true
	}
	isAbove := blob.Min.X < s.box.Max.X && blob.Max.X > s.box.Min.X
	return 2*blob.Dy() <= s.height && (blob.Max.Y > s.box.Min.Y || isAbove)
}

// soften blurs away the steps of a pixel font, which Tesseract would take for parts of the letters.
func soften(p *image.Gray) {
	for _, step := range []int{1, p.Stride} { // the margins are white, so rows may wrap
		was := slices.Clone(p.Pix)
		for i := step; i < len(was)-step; i++ {
			p.Pix[i] = byte((int(was[i-step]) + int(was[i]) + int(was[i+step])) / 3)
		}
	}
}

// quantile gives the least value that so many percent of those counted do not exceed.
func quantile(counts []int, percent int) int {
	total, sum := 0, 0
	for _, n := range counts {
		total += n
	}
	return slices.IndexFunc(counts, func(n int) bool { sum += n; return 100*sum >= percent*total })
}
