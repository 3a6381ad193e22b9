package render

import (
	"image"

	"github.com/treadlab/treadlab/game/internal/hud"
	"github.com/treadlab/treadlab/game/internal/hud/typeface"
	"github.com/treadlab/treadlab/game/internal/render/paint"
)

// A Cell is one frame of a sheet.
type Cell struct {
	Caption string
	Frame   *image.RGBA // nil leaves the cell dark, as for a peer that is down
}

// A Sheet lays several frames side by side in one picture. The zero value is
// ready to use.
type Sheet struct{ picture *image.RGBA }

// The heights of a sheet's caption and status line, and the gap between its
// cells, in the window's pixels.
const (
	sheetCaption = 20
	sheetStatus  = 26
	sheetGap     = 4
)

// Draw gives a picture of a size in device pixels, with text at a scale in
// thousandths. Frames keep their shape, and shrink if they must. The picture
// is valid until the next Draw.
func (s *Sheet) Draw(size image.Point, scale int, cells []Cell, status string) *image.RGBA {
	bounds := image.Rect(0, 0, max(size.X, 1), max(size.Y, 1))
	if s.picture == nil || s.picture.Rect != bounds {
		s.picture = image.NewRGBA(bounds)
	}
	sc := &scene{Canvas: paint.On(s.picture, bounds), scale: max(hud.MinScale, min(scale, hud.MaxScale))}
	sc.Rect(bounds, hud.Backdrop)
	foot := bounds
	foot.Min.Y = bounds.Max.Y - sc.pixels(sheetStatus)
	sc.Rect(foot, hud.Well)
	sc.caption(foot, typeface.Regular, status)

	room, caption := image.Pt(bounds.Dx(), foot.Min.Y), sc.pixels(sheetCaption)
	columns := bestColumns(room, caption, cells)
	pitch := pitchOf(room, columns, len(cells))
	for i, cell := range cells {
		r := image.Rectangle{Max: pitch}.Add(image.Pt(i%columns*pitch.X, i/columns*pitch.Y)).Inset(sc.pixels(sheetGap) / 2)
		fit := fitted(shapeOf(cell), r.Size().Sub(image.Pt(0, caption)))
		r.Min = r.Min.Add(r.Size().Sub(fit).Sub(image.Pt(0, caption)).Div(2))
		sc.caption(image.Rect(r.Min.X, r.Min.Y, r.Min.X+fit.X, r.Min.Y+caption), typeface.Bold, cell.Caption)
		r = image.Rectangle{Max: fit}.Add(r.Min).Add(image.Pt(0, caption))
		if cell.Frame == nil {
			sc.Rect(r, hud.Card)
		} else if r.In(bounds) {
			sc.Shrunk(r, cell.Frame)
		}
	}
	return s.picture
}

func (sc *scene) caption(r image.Rectangle, weight typeface.Weight, text string) {
	face, margin := typeface.At(weight, 13, sc.scale), sc.pixels(6)
	pen := image.Pt(r.Min.X+margin, (r.Min.Y+r.Max.Y+face.CapHeight())/2)
	sc.Text(face, pen, face.Shorten(typeface.Clean(text), r.Dx()-2*margin), hud.Bright)
}

// bestColumns is the number of columns that shows the most pixels.
func bestColumns(room image.Point, caption int, cells []Cell) int {
	best, most := 1, -1
	for columns := 1; columns <= len(cells); columns++ {
		area := 0
		for _, cell := range cells {
			fit := fitted(shapeOf(cell), pitchOf(room, columns, len(cells)).Sub(image.Pt(0, caption)))
			area += fit.X * fit.Y
		}
		if area > most {
			best, most = columns, area
		}
	}
	return best
}

func pitchOf(room image.Point, columns, cells int) image.Point {
	return image.Pt(room.X/columns, room.Y/max((cells+columns-1)/columns, 1))
}

func shapeOf(cell Cell) image.Point {
	if cell.Frame == nil || cell.Frame.Rect.Empty() {
		return image.Pt(hud.DefaultWidth, hud.DefaultHeight)
	}
	return cell.Frame.Rect.Size()
}

// fitted shrinks a size until it fits in room.
func fitted(size, room image.Point) image.Point {
	w := max(0, min(size.X, room.X, room.Y*size.X/size.Y))
	return image.Pt(w, w*size.Y/size.X)
}
