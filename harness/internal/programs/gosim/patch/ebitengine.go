package patch

import (
	"cmp"
	"embed"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/treadlab/treadlab/internal/wholefile"
)

//go:embed _ebitengine/*.go
var ebitengineGuest embed.FS

// ebitengineFiles says which package each file of _ebitengine joins.
var ebitengineFiles = map[string]string{
	"wire.go": "internal/vmguest", "loop.go": "internal/ui", "window.go": "internal/ui", "drawing.go": "internal/ui", "speaker.go": "audio/internal/vmaudio",
	"words.go": "internal/ui", "pen.go": ".",
}

var ebitengineEdits = []edit{
	// The window and the monitor are the lab's.
	instead("internal/ui/ui_desktop.go", "maybeNewVMGuestBackend(", "return newSimBackend(u)"),
	instead("internal/ui/ui_desktop.go", "(u *UserInterface) Monitor(", "return simMonitor()"),
	instead("internal/ui/ui_desktop.go", "(u *UserInterface) AppendMonitors(", "return append(monitors, simMonitor())"),
	{"internal/ui/context.go", "WithVMGuestInfo(false)", "WithVMGuestInfo(true)"},
	instead("internal/colormode/colormode_linbsd.go", "checkGSettings(", "return Unknown"),

	// Drawing is put off.
	{"internal/ui/image.go", "\ttmpVerticesForFill []float32", "$; sim *simTarget"},
	instead("internal/ui/image.go", "(i *Image) DrawTriangles(", "i.simDraw(false, &srcs, vertices, indices, blend, dstRegion, &srcRegions, shader, uniforms, canSkipMipmap); return"),
	{"internal/ui/image.go", "i.drawTriangles(srcs, i.tmpVerticesForFill, is, blend, region, ", "i.simDraw(true, &srcs, i.tmpVerticesForFill, is, blend, region, &"},
	instead("internal/ui/image.go", "(i *Image) WritePixels(", "i.simWrite(pix, region); return"),
	instead("internal/ui/image.go", "(i *Image) Deallocate(", "i.simDeallocate(); return"),
	first("internal/ui/image.go", "(i *Image) readPixels(", "simList.settle(i)"),
	first("internal/ui/image.go", "(i *Image) DumpScreenshot(", "simList.settle(i)"),
	{"internal/atlas/image.go", "func EndFrame(", "func SimState() (isInFrame bool, lock *sync.Mutex) { return inFrame, &backendsM }; func EndFrame("},
	first("image.go", "(i *Image) invokeUsageCallbacks(", "if i.original == nil && len(i.usageCallbacks) == 0 { return }"),
	{"graphics.go", "atlas.TotalGPUImageMemoryUsageInBytes()", `$; ui.SimWarn("it called ReadDebugInfo, whose GPU memory leaves out the images that nobody has looked at")`},

	// Sound is played as Oto plays it.
	{"audio/audio.go", `"github.com/hajimehoshi/ebiten/v2/internal/hook"`, `$; "github.com/hajimehoshi/ebiten/v2/audio/internal/vmaudio"`},
	{"audio/audio.go", "time.Sleep(time.Second / 100)", "$; vmaudio.SimWake()"},
	{vmaudio, "theContext.Store(c)", "$; go c.simRun()"},
	{vmaudio, "vmguest.AppendPostTickHook(forwardControl)", ""},
	{vmaudio, "c.closedIDs = append(c.closedIDs, id)", ""},
	instead(vmaudio, "(p *Player) Play(", "p.simPlay(); return"),
	{vmaudio, "read, err := p.src.Read(p.buf[m:])", "into := p.buf[m:]; p.buf = p.buf[:m]; p.mu.Unlock(); read, err := p.src.Read(into); p.mu.Lock()"},
}

// textEdits have the words that are drawn noted. A file that they do not fit is left as it is, and its text to Tesseract.
var textEdits = [][]edit{
	{
		{debugPrint, "\tfor _, c := range str {", "simPen := rt.SimPen(str, nil); simPen.Latin1 = true; debugPrintTextImage.SimGlyph(); for simAt, c := range str {"},
		{debugPrint, "\t\tn := w / cw", "$; simPen.Rune(simAt, float64(ox+1+x), float64(oy+y), cw, ch)"},
	},
	{
		{textV1, "dy fixed.Int26_6\n\tprevR := rune(-1)\n\n\tfaceHeight := fc.Metrics().Height\n\n\tfor _,",
			"dy fixed.Int26_6\n\tprevR := rune(-1)\n\n\tsimFont, simPen := fc.Metrics(), dst.SimPen(text, options); faceHeight := simFont.Height\n\n\tfor simAt,"},
		{textV1, "faceHeight := fc.Metrics().Height\n\n\tfor _,", "simFont := fc.Metrics(); faceHeight := simFont.Height\n\n\tfor simAt,"},
		{textV1, "img := getGlyphImage(fc, r, offset); img != nil {", "$ at := offset.Sub(b.Min); " +
			"img.SimLetter(text[simAt:min(simAt+len(string(r)), len(text))], float64(at.X)/64, float64(at.Y-simFont.Ascent)/64, float64(at.X+a)/64, float64(at.Y+simFont.Descent)/64)"},
		{textV1, "\t\timg := getGlyphImage(fc, r, offset)",
			"$; img.SimGlyph(); simPen.Rune(simAt, float64(dx)/64, float64(dy-simFont.Ascent)/64, float64(a)/64, float64(simFont.Ascent+simFont.Descent)/64)"},
	},
	{
		{textV2, "\ntype Align int", "$; var simFont Metrics"},
		{textV2, "d := face.direction()\n\tm := face.Metrics()", "$; simFont = m"},
		{textV2, "keepGlyphFilter(face, geoM, dstBounds))", "$; simPen := dst.SimPen(text, &drawOp); for i := range *glyphs { g := &(*glyphs)[i]; " +
			"simPen.Letter(g.StartIndexInBytes, g.EndIndexInBytes, g.OriginX, g.OriginY-simFont.HAscent, g.OriginX+g.AdvanceX, g.OriginY+simFont.HDescent) }; simPen.Lift()"},
		{textV2, "op.GeoM.Translate(e.x, e.y)", "$; e.img.SimGlyph()"},
		{textV2, "lg.AdvanceY,\n\t\t\t})", "$; g := &glyphs[len(glyphs)-1]; " +
			"g.Image.SimLetter(text[g.StartIndexInBytes:g.EndIndexInBytes], g.OriginX-g.X, g.OriginY-simFont.HAscent-g.Y, g.OriginX+g.AdvanceX-g.X, g.OriginY+simFont.HDescent-g.Y)"},
	},
}

const debugPrint, textV1, textV2 = "ebitenutil/debugprint.go", "text/text.go", "text/v2/layout.go"

const vmaudio = "audio/internal/vmaudio/vmaudio.go"

// A Module is a program's Ebitengine.
type Module struct {
	// Source is its folder, and Place is where the build looks for it.
	Source, Place string
	// Texts and Links are what else the overlay must have for that, by their paths.
	Texts, Links map[string]string
}

// WriteEbitengine makes an overlay that adds, to one from [Write], the changes that give a game the lab's display and sound card.
func WriteEbitengine(overlay string, m Module) (string, error) {
	files, err := m.patched()
	if err != nil {
		return "", err
	}
	var whole struct{ Replace map[string]string }
	data, err := os.ReadFile(overlay)
	if err := cmp.Or(err, json.Unmarshal(data, &whole)); err != nil {
		return "", err
	}
	maps.Copy(whole.Replace, m.Links)
	maps.Copy(files, m.Texts)
	write := func(data []byte) (path string, err error) {
		path = filepath.Join(filepath.Dir(overlay), fmt.Sprintf("ebitengine-%016x", xxhash.Sum64(data)))
		return path, wholefile.WriteIfChanged(path, data)
	}
	for place, text := range files {
		if whole.Replace[place], err = write([]byte(text)); err != nil {
			return "", err
		}
	}
	data, _ = json.Marshal(whole) // it has only strings
	return write(data)
}

// patched gives the text of each file that is new or changed.
func (m Module) patched() (map[string]string, error) {
	_, err := os.Stat(filepath.Join(m.Source, "audio"))
	has := func(path string) bool { return err == nil || !strings.HasPrefix(path, "audio/") } // a vendor folder has only what is used
	files := map[string]string{}
	for name, pkg := range ebitengineFiles {
		if data, _ := ebitengineGuest.ReadFile("_ebitengine/" + name); has(pkg) { // it is embedded
			files[filepath.Join(m.Place, pkg, "sim_"+name)] = string(data)
		}
	}
	for _, e := range ebitengineEdits {
		if !has(e.file) {
			continue
		}
		source, place := filepath.Join(m.Source, e.file), filepath.Join(m.Place, e.file)
		if files[place] == "" {
			data, _ := os.ReadFile(source) // one that is missing does not fit
			files[place] = string(data)
		}
		var fits bool
		if files[place], fits = e.apply(files[place]); !fits {
			return nil, fmt.Errorf("the patch for virtual time does not fit its Ebitengine: %s lacks the one %q. Take out its replace line, or call lab:real_time()",
				source, strings.TrimSpace(e.old))
		}
	}
	for _, edits := range textEdits {
		data, _ := os.ReadFile(filepath.Join(m.Source, edits[0].file)) // likewise
		text, fits := string(data), true
		for i := 0; fits && i < len(edits); i++ {
			text, fits = edits[i].apply(text)
		}
		if fits {
			files[filepath.Join(m.Place, edits[0].file)] = text
		}
	}
	return files, nil
}
