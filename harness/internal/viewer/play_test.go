package viewer

import (
	"errors"
	"fmt"
	"image"
	"strings"
	"testing"

	"github.com/treadlab/treadlab/harness/internal/record"
	"github.com/treadlab/treadlab/harness/internal/rig"
	"github.com/treadlab/treadlab/netsim"
)

// A pad is a toy that takes any key but one.
type pad struct{ toy }

func (p pad) Start(*rig.Peer) (rig.Process, error) {
	return rig.Process{Life: p, Screen: p, Controls: p}, nil
}
func (pad) CheckWindow(rig.Window) error { return nil }
func (pad) Input(rig.Input) error        { return nil }

func (pad) ParseKey(name string) (rig.Key, error) {
	if name == "odd" {
		return "", errors.New("no")
	}
	return rig.Key(name), nil
}

// played gives the actions that come of what a person does, each with its tick. Ticks are
// divided by |. The peers a and b are shown at twice their size, side by side.
func played(t *testing.T, doings string) string {
	lab := rig.New(t.Context(), rig.Config{Recorder: record.New(record.Options{})})
	for _, name := range []string{"a", "b"} {
		if _, err := lab.AddPeer(rig.PeerConfig{HostConfig: netsim.HostConfig{Name: name}, Window: rig.Window{Width: 100, Height: 100}}, pad{toy{picture: &image.RGBA{}}}); err != nil {
			t.Fatal(err)
		}
	}
	s, ticks := &showing{Viewer: New()}, strings.Split(doings+" f10", "|")
	s.board.size.Scale, s.board.shown = 1000, map[string]image.Rectangle{"a": image.Rect(0, 0, 200, 200), "b": image.Rect(200, 0, 400, 200)}
	lab.OnStep = func() {
		if lab.Now() == 0 {
			return
		}
		for word := range strings.FieldsSeq(ticks[lab.Now()/rig.Step-1]) {
			in := rig.Input{Key: rig.Key(strings.TrimPrefix(word, "-"))}
			if _, err := fmt.Sscanf(word, "%f,%f", &in.X, &in.Y); err == nil {
				in.Kind = rig.Move
			} else if word[0] == '-' {
				in.Kind = rig.Release
			} else if word[0] == '\'' {
				in = rig.Input{Kind: rig.Type, Text: word[1:]}
			}
			s.input(in)
		}
	}
	var actions []string
	if err := s.play(lab, nil, func(a rig.Action) error {
		actions = append(actions, fmt.Sprintf("%d %v:%s%v", lab.Now()/rig.Step, a.Call().On, a.Call().Method, a.Call().Args))
		return nil
	}); err != nil {
		t.Fatal(err)
	}
	return strings.Join(actions, ", ")
}

func TestPlayBecomesActions(t *testing.T) {
	for name, c := range map[string][2]string{
		"a tap, and a key that is held to the end": {"w 'w -w odd -odd | d | |", "1 a:key[w], 2 a:press[d], 4 a:release[d]"},
		"a click with a shaky hand":                {"10,10 | 20,40 left | 22,41 | -left | | | |", "4 a:click[10 20 left]"},
		"a long press":                             {"20,40 right | | | | | -right", "5 a:mouse[10 20], 5 a:press[right], 6 a:release[right]"},
		"a drag out of the window":                 {"20,40 left | 300,40 | -left", "2 a:mouse[10 20], 2 a:press[left], 2 a:mouse[99 20], 3 a:release[left]"},
		"a key that aims":                          {"10,10 | 20,40 r -r", "2 a:mouse[10 20], 2 a:key[r]"},
		"a cursor that comes to rest":              {"10,10 | 20,40 | | | | |", "5 a:mouse[10 20]"},
		"a key held into the next peer":            {"d f7 | w -w | -d", "1 a:press[d], 2 b:key[w], 3 a:release[d]"},
		"a click on another peer":                  {"190,0 220,40 left -left | left -left", "2 b:click[10 20 left]"},
		"a captured mouse":                         {"f9 5,0 900,10 | left | -left", "1 a:mouse_by[900 10], 2 a:press[left], 3 a:release[left]"},
		"a text":                                   {"f5 'Zoë x 'x backspace enter -enter", "1 a:type[Zoë]"},
		"goldens":                                  {"f8 enter f8 'A-1 enter backspace '/ enter escape f7 f8 'won enter", "1 a:expect_frame[a-1], 1 b:expect_frame[won]"},
		"a pause":                                  {"d f6 w -w -d f6", "1 a:key[d]"},
	} {
		if got := played(t, c[0]); got != c[1] {
			t.Errorf("%s: got %s, want %s", name, got, c[1])
		}
	}
}
