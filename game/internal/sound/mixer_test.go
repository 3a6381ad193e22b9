package sound

import (
	"bytes"
	"encoding/binary"
	"math"
	"os"
	"strings"
	"testing"
	"time"
)

// A channel is the samples of one side.
type channel []float64

func record(t *testing.T, m *Mixer, d time.Duration) (left, right channel) {
	t.Helper()
	data := make([]byte, samplesIn(d)*FrameSize)
	if n, err := m.Read(data); n != len(data) || err != nil {
		t.Fatalf("read %d of %d bytes: %v", n, len(data), err)
	}
	frames := make([][2]float32, samplesIn(d))
	if err := binary.Read(bytes.NewReader(data), binary.LittleEndian, frames); err != nil {
		t.Fatal(err)
	}
	for _, f := range frames {
		left, right = append(left, float64(f[0])), append(right, float64(f[1]))
	}
	return left, right
}

func (c channel) peak() (peak float64) {
	for _, s := range c {
		peak = max(peak, math.Abs(s))
	}
	return peak
}

func (c channel) rms() (sum float64) {
	for _, s := range c {
		sum += s * s
	}
	return math.Sqrt(sum / float64(len(c)))
}

// clipped reports whether it reaches full scale, or has a loud top that is cut flat.
func (c channel) clipped() bool {
	for i := 2; i < len(c); i++ {
		if math.Abs(c[i]) > 0.5 && c[i] == c[i-1] && c[i] == c[i-2] {
			return true
		}
	}
	return !(c.peak() < 0.95) // which catches NaN too
}

func TestEveryCueIsHeardUnclippedAndEnds(t *testing.T) {
	for kind := range Kinds {
		m := NewMixer()
		m.Play(kind, Place{Pan: -Full, Volume: Full}) // the loudest that one side gets
		left, _ := record(t, m, kind.Length()+(blockSize*time.Second+Rate-1)/Rate)
		if left.rms() < 0.015 || left.clipped() || m.gain != 1 {
			t.Errorf("%v has the level %.3f and the peak %.3f", kind, left.rms(), left.peak())
		}
		if kind.Loops() {
			if again, _ := record(t, m, kind.Length()); again.rms() < 0.015 {
				t.Errorf("%v does not loop", kind)
			}
			m.Stop(kind)
			left, _ = record(t, m, 300*ms)
		}
		if last := left[len(left)-10:].peak(); last > 0.001 {
			t.Errorf("%v ends with a click, at %.3f", kind, last)
		}
		if after, _ := record(t, m, 50*ms); after.peak() != 0 || len(m.voices) != 0 {
			t.Errorf("%v goes on after its end", kind)
		}
	}
}

func TestLoopsHaveNoSeam(t *testing.T) {
	for kind := range loops {
		clip, steepest := clips()[kind], 0.0
		for i := 1; i < len(clip); i++ {
			steepest = max(steepest, math.Abs(float64(clip[i]-clip[i-1])))
		}
		if seam := math.Abs(float64(clip[0] - clip[len(clip)-1])); seam > 1.5*steepest {
			t.Errorf("%v jumps by %.4f at its seam, and by %.4f at most elsewhere", kind, seam, steepest)
		}
	}
}

func TestManyCuesAtOnceAreNotClipped(t *testing.T) {
	for name, kindOf := range map[string]func(int) Kind{
		"every cue":          func(i int) Kind { return Kind(i) % Kinds },
		"the loudest, alike": func(int) Kind { return Death },
	} {
		m := NewMixer()
		m.Play(Engine, here)
		for i := range 100 {
			m.Play(kindOf(i), Place{Pan: -Full / 2, Volume: Full})
		}
		if len(m.voices) != maxVoices || m.voices[0].kind != Engine {
			t.Errorf("%s: %d voices, and the first is %v", name, len(m.voices), m.voices[0].kind)
		}
		left, right := record(t, m, time.Second)
		if left.clipped() || right.clipped() || left.peak() < 0.8 || left.rms() < 1.5*right.rms() {
			t.Errorf("%s: peaks %.3f and %.3f, levels %.3f and %.3f", name, left.peak(), right.peak(), left.rms(), right.rms())
		}
		if record(t, m, 4*time.Second); m.gain != 1 {
			t.Errorf("%s: the limiter still has the gain %.3f", name, m.gain)
		}
	}
}

func TestWestIsLeftAndFarIsFaint(t *testing.T) {
	for kind := range Kinds {
		levels := func(p Place) (float64, float64) {
			m := NewMixer()
			m.Play(kind, p)
			left, right := record(t, m, 100*ms)
			return left.rms(), right.rms()
		}
		if left, right := levels(placeAt(-8000, 8000)); left < 2*right {
			t.Errorf("%v in the west: left %.4f, right %.4f", kind, left, right)
		}
		if left, right := levels(placeAt(8000, 8000)); right < 2*left {
			t.Errorf("%v in the east: left %.4f, right %.4f", kind, left, right)
		}
		near, right := levels(placeAt(0, 2000))
		if far, _ := levels(placeAt(0, 180_000)); near != right || far == 0 || far > near/3 {
			t.Errorf("%v in the north: left %.4f, right %.4f, and %.4f from afar", kind, near, right, far)
		}
	}
}

func TestVolume(t *testing.T) {
	peak := func(percent int) float64 {
		m := NewMixer()
		m.SetVolume(percent)
		m.Play(Gun, here)
		left, _ := record(t, m, 100*ms)
		return left.peak()
	}
	if full := peak(100); peak(0) != 0 || peak(-5) != 0 || peak(50) != full/4 || peak(300) != full {
		t.Errorf("peaks at 0, 50, 100 and 300%%: %v, %v, %v, %v", peak(0), peak(50), full, peak(300))
	}
}

func TestTheManualListsEveryCue(t *testing.T) {
	manual, err := os.ReadFile("../../../docs/tanks/sound.md")
	if err != nil {
		t.Fatal(err)
	}
	for kind := range Kinds {
		if !strings.Contains(string(manual), "| `"+kind.String()+"` |") {
			t.Errorf("docs/tanks/sound.md lacks the cue %q", kind)
		}
	}
}
