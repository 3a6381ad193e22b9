package calls

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"strings"
	"time"

	"github.com/treadlab/treadlab/harness/internal/result"
	"github.com/treadlab/treadlab/harness/internal/rig"
	"github.com/treadlab/treadlab/harness/internal/script"
	"github.com/treadlab/treadlab/harness/internal/sight"
)

var (
	regionOption    = opt("region", boxType, "Only this part of the frame.")
	readingOptions  = params{regionOption, opt("ocr", script.Bool, "True has Tesseract read the pixels, even where the lab knows the text: for words in a picture, or in a font of the game's own.")}
	textOptionsType = script.Record("TextOptions", "Where to look for a text, and how.", append(params{opt("after", script.String, "Another text, to take the first that comes after it.")}, readingOptions...)...)
	textParam       = req("text", script.String, "A label, or whole words of a line. For tanks it is the whole label.")
	textOptions     = opt("options", script.OneOf(script.String, textOptionsType), "A string is short for `after`.")
	placeReturns    = params{req("x", script.Number, "Its middle, in the window's pixels."), req("y", script.Number, "")}
)

var textCalls = readingCalls(calls{
	{
		Name: "find_text", Doc: "Where a [text](finding.md#text) is on its screen, ready for `click`: `me:click(me:find_text(\"quit\"))`. It is an error if there is none.",
		Params: params{textParam, textOptions}, Returns: placeReturns,
		Do: func(p *rig.Peer, c *script.Call) (any, error) { return findText(p, c, 0) },
	},
	{
		Name: "wait_text", Doc: "Lets time pass until `find_text` would find a text.",
		Params: params{textParam, req("duration", script.Duration, ""), textOptions}, Returns: placeReturns,
		Do: func(p *rig.Peer, c *script.Call) (any, error) { return findText(p, c, c.Arg("duration").Duration()) },
	},
	{
		Name: "screen_text", Doc: "All the [text](finding.md#text) on its screen.",
		Params:  params{opt("options", script.Record("ReadingOptions", "What to read, and how.", readingOptions...), "")},
		Returns: returns(script.String, "A line for each label or row, from the top down."),
		Do: func(p *rig.Peer, c *script.Call) (any, error) {
			r := readingOf(p, c.Arg("options"))
			if err := r.known(); err != nil {
				return nil, err
			}
			err := r.guessed()
			return strings.Join(sight.Strings(r.Lines), "\n"), err
		},
	},
})

// readingCalls makes them actions for a peer whose text is had by running it.
func readingCalls(looks calls) calls {
	return wrap(looks, func(m script.Method[*rig.Peer], p *rig.Peer, c *script.Call) (any, error) {
		if process, err := p.Process(); err == nil && process.Text != nil && process.Text.TextActs() {
			m = Acts(calls{m})[0]
		}
		return m.Do(p, c)
	})
}

// A reading is the text of a peer's screen at one moment.
type reading struct {
	sight.Page
	peer   *rig.Peer
	region script.Value
	ocr    bool
	// knows says that the screen has told its text.
	knows bool
}

func readingOf(p *rig.Peer, options script.Value) *reading {
	if _, isAfter := script.As[string](options); isAfter {
		options = script.Value{}
	}
	return &reading{peer: p, region: options.Get("region"), ocr: options.Get("ocr").Bool()}
}

// everywhere holds any frame.
var everywhere = image.Rect(0, 0, 1<<20, 1<<20)

// known starts afresh, with the text that the screen knows.
func (r *reading) known() (err error) {
	r.Page = sight.Page{Unread: []image.Rectangle{everywhere}}
	process, err := r.peer.Process()
	if r.knows = err == nil && process.Text != nil && !r.ocr; !r.knows {
		return nil // a look at its pixels tells what is wrong
	}
	if r.Page, err = process.Text.Text(); !r.region.IsNil() {
		r.Lines = sight.Within(r.Lines, boxOf(r.region))
		err = cmp.Or(err, checkRegion(boxOf(r.region), frameBounds(r.peer)))
	}
	return err
}

// guessed adds what Tesseract reads in the rest.
func (r *reading) guessed() error {
	if len(r.Unread) == 0 {
		return nil
	}
	frame, err := regionOfFrame(r.peer, r.region)
	if err != nil {
		return err
	}
	known := r.Lines
	for _, area := range r.Unread {
		if !area.Overlaps(frame.Rect) {
			continue
		}
		lines, err := sight.Read(r.peer.Lab.Context(), frame.SubImage(area).(*image.RGBA))
		if err != nil {
			return err
		}
		r.Lines = append(r.Lines, sight.Beside(r.Lines, lines)...)
	}
	if len(known) == 0 {
		sight.InReadingOrder(r.Lines)
	}
	return nil
}

func findText(p *rig.Peer, c *script.Call, within time.Duration) (any, error) {
	text, options := c.Arg("text").String(), c.Arg("options")
	after, isAfter := script.As[string](options)
	if !isAfter {
		after = options.Get("after").String()
	}
	if strings.TrimSpace(text) == "" {
		return nil, errors.New("the text to look for is empty")
	}
	r := readingOf(p, options)
	var box image.Rectangle
	var unread error // why Tesseract has not read the rest of a screen that knows some of its text
	found, err := seek(p, within, func(thorough bool) (found bool, err error) {
		if err = r.known(); err != nil {
			return false, err
		}
		if box, found = r.Find(text, after); found || !thorough {
			return found, nil
		}
		if unread = r.guessed(); unread != nil && !r.knows {
			return false, unread
		}
		box, found = r.Find(text, after)
		return found, nil
	})
	if found || err != nil {
		return placeOf(p, box), err
	}
	sought := fmt.Sprintf("%q", text)
	if after != "" {
		sought += fmt.Sprintf(" after %q", after)
	}
	return nil, missing(p, "text "+sought, within, r.listing(unread))
}

func (r *reading) listing(unread error) string {
	place := "its screen"
	if !r.region.IsNil() {
		place = "the region"
	}
	says := place + " has: " + result.Clip(cmp.Or(strings.Join(sight.Strings(r.Lines), " | "), "no text"), 1500)
	switch {
	case unread != nil:
		return fmt.Sprintf("%s\n  Its pixels were not read: %v", says, unread)
	case len(r.Unread) > 0 && r.knows && !r.ocr:
		return says + "\n  Tesseract has read only the parts that are pixels, such as a canvas. To read all of it, as for an open list, give { ocr = true }."
	case len(r.Unread) > 0:
		return says + "\n  Tesseract has read its pixels, and may have missed some text. For such a place there is find_image."
	case !r.WholeOnly:
		return says + "\n  For text that is in a picture, give { ocr = true }."
	}
	return says
}

// tesseractGap is the least time between two of its readings in a wait.
const tesseractGap = 250 * time.Millisecond

// seek looks at once and after each step, until it finds or the time is up. The first look and the last are thorough. So are
// some between, by the lab's clock alone: after tesseractGap, or after a quarter of the wait so far if that is longer.
func seek(p *rig.Peer, within time.Duration, look func(thorough bool) (bool, error)) (found bool, err error) {
	l := p.Lab
	began, due := l.Now(), l.Now()
	var noWindow error
	try := func() (found bool, err error) {
		now := l.Now()
		thorough := now >= min(due, began+within)
		if found, err = look(thorough); thorough {
			due = l.Now() + max(tesseractGap, (now-began)/4)
		}
		if noWindow = nil; errors.Is(err, rig.ErrNoWindow) {
			noWindow, err = err, nil
		}
		return found, err
	}
	// A look may take time itself, so the last must be one that began when the time was up.
	found, err = try()
	for last := within == 0; !found && err == nil && !last; {
		found, err = l.Until(min(rig.Step, max(began+within-l.Now(), 0)), func() (bool, error) {
			last = l.Now() >= began+within
			return try()
		})
	}
	return found, cmp.Or(err, noWindow)
}

// A notFound is a search that has failed. It counts as a wait that ran out, so that a journal keeps it.
type notFound string

func (n notFound) Error() string { return string(n) }
func (n notFound) Unwrap() error { return &rig.Stuck{What: string(n)} }

func missing(p *rig.Peer, what string, waited time.Duration, instead string) error {
	if waited > 0 {
		return notFound(fmt.Sprintf("waited %v in vain for the %s on %s; %s", waited, what, p, instead))
	}
	return notFound(fmt.Sprintf("%s shows no %s; %s", p, what, instead))
}

func placeOf(p *rig.Peer, box image.Rectangle) script.Many {
	twice, scale := box.Min.Add(box.Max), float64(p.Window.Scale)/1000
	return script.Many{float64(twice.X) / 2 / scale, float64(twice.Y) / 2 / scale}
}

// frameBounds needs no frame. It is everywhere until the window has a size.
func frameBounds(p *rig.Peer) image.Rectangle {
	if w := p.Window; w.Width > 0 {
		return image.Rect(0, 0, (w.Width*w.Scale+500)/1000, (w.Height*w.Scale+500)/1000)
	}
	return everywhere
}

func checkRegion(r, frame image.Rectangle) error {
	if r.Empty() || !r.In(frame) {
		return fmt.Errorf("the region %s is not a part of the %d x %d frame", boxText(r), frame.Dx(), frame.Dy())
	}
	return nil
}

func boxText(r image.Rectangle) string {
	return fmt.Sprintf("{%d, %d, %d, %d}", r.Min.X, r.Min.Y, r.Dx(), r.Dy())
}

// regionOfFrame takes a frame, and gives all of it if the region is nil.
func regionOfFrame(p *rig.Peer, region script.Value) (*image.RGBA, error) {
	frame, err := p.Frame(true)
	if err != nil || region.IsNil() {
		return frame.Image, err
	}
	return frame.Image.SubImage(boxOf(region)).(*image.RGBA), checkRegion(boxOf(region), frame.Image.Rect)
}
