package viewer

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"slices"
	"strings"

	"github.com/treadlab/treadlab/harness/internal/golden"
	"github.com/treadlab/treadlab/harness/internal/rig"
)

// A play is the time in which the person works the peers. It keeps six keys for itself.
type play struct {
	hands
	*Viewer
	lab *rig.Lab

	// line is what the person is typing to the viewer, or nil. The run stands still meanwhile.
	line    *line
	goldens []string
	// captured has the mouse give distances, and not places.
	captured bool
	// notice says why the last key did nothing.
	notice string
	done   bool
}

const playKeys = "F5  type text      F6  pause      F7  next peer      F8  mark a golden      F9  capture the mouse      F10  finish"

type line struct {
	label, text string
	// offered says that the text is the viewer's, which the first letter replaces.
	offered, wasPaused bool
	enter              func(text string) error
}

// play implements rig.Lab's Play.
func (s *showing) play(lab *rig.Lab, first *rig.Peer, do func(rig.Action) error) error {
	if s.port.isClosed() {
		return errors.New("the window has been closed, so nobody can play")
	}
	if first = cmp.Or(first, nextPlayable(lab, -1)); first == nil {
		return errors.New("no peer has a screen, so there is nothing to play")
	}
	if _, err := first.Controls(); err != nil {
		return err
	}
	p := &play{Viewer: s.Viewer, lab: lab}
	p.turnTo(first)
	s.playing, s.pace = p, pace{speed: realTime}
	defer func() {
		s.playing = nil
		s.port.captures.Store(false)
	}()
	for !p.done {
		// The inputs come in while the lab stays at the end of this wait.
		err := lab.Wait(rig.Step - lab.Now()%rig.Step)
		if err == nil && !lab.KeepGoing {
			err = lab.Crash()
		}
		if err != nil {
			return err
		}
		if p.now, p.done = lab.Now(), p.done || s.port.isClosed(); p.done {
			p.releaseAll()
		}
		for _, a := range p.take() {
			if _, err := a.Call().On.Controls(); err != nil {
				p.notice = err.Error()
			} else if err := do(a); err != nil {
				return err
			}
		}
	}
	return nil
}

// nextPlayable is the first peer after an index that takes input, going round, or nil.
func nextPlayable(lab *rig.Lab, after int) *rig.Peer {
	for _, p := range slices.Concat(lab.Peers()[after+1:], lab.Peers()[:after+1]) {
		if _, err := p.Controls(); err == nil {
			return p
		}
	}
	return nil
}

func (p *play) turnTo(peer *rig.Peer) {
	if p.hands.turnTo(peer); p.board.alone != "" {
		p.board.alone = peer.Name
	}
}

// followBoard turns to the peer that has been given the whole window, if one has.
func (p *play) followBoard() {
	for _, other := range p.lab.Peers() {
		if other.Name == p.board.alone && other != p.peer {
			p.turnTo(other)
		}
	}
}

// input reports whether it has taken the input, which is then not the board's or the pace's.
func (p *play) input(in rig.Input) bool {
	if p.now = p.lab.Now(); p.done {
		return false
	}
	switch {
	case in.Kind == rig.Resize:
		return false
	case in.Kind == rig.Release:
		p.release(in.Key)
	case in.Kind == rig.Move:
		from := p.board.cursor
		if p.board.input(in); !p.pace.paused {
			p.move(from)
		}
	case p.line != nil:
		p.edit(in)
	case in.Kind == rig.Press && p.command(in.Key):
	case p.pace.paused:
		return false
	case in.Kind == rig.Press:
		p.tell(p.strike(in.Key))
	case in.Kind == rig.Wheel:
		p.scroll(in.Steps)
	}
	return true
}

func (p *play) tell(err error) {
	if p.notice = ""; err != nil {
		p.notice = err.Error()
	}
}

func (p *play) command(key rig.Key) bool {
	switch peer := p.peer; key {
	case "f5":
		p.ask("type into "+peer.Name, "", func(text string) error {
			if text != "" {
				p.do(rig.Typing{Peer: peer, Text: text})
			}
			return nil
		})
	case "f6":
		p.pace.paused = !p.pace.paused && !p.lab.RealTime()
	case "f7":
		p.turnTo(cmp.Or(nextPlayable(p.lab, peer.Index), peer))
	case "f8":
		p.ask("name the golden of "+peer.Name, fmt.Sprint(peer, "-", len(p.goldens)+1), p.mark)
	case "f9":
		p.catchUp()
		p.captured = !p.captured
		p.port.captures.Store(p.captured)
	case "f10":
		p.done, p.pace.paused = true, false
	default:
		return false
	}
	p.notice = ""
	return true
}

func (p *play) mark(name string) error {
	if _, err := (golden.Store{}).Path(name, golden.FrameExt); err != nil {
		return err
	}
	if slices.ContainsFunc(p.goldens, func(other string) bool { return strings.EqualFold(other, name) }) {
		return fmt.Errorf("there is a golden named %q already", name)
	}
	source, err := p.peer.Screen()
	if err == nil {
		_, err = source.Frame(false)
	}
	if err == nil {
		p.goldens = append(p.goldens, name)
		p.do(rig.ExpectFrame{Peer: p.peer, Name: name})
	}
	return err
}

func (p *play) ask(label, offer string, enter func(string) error) {
	p.line = &line{label: label, text: offer, offered: true, wasPaused: p.pace.paused, enter: enter}
	p.pace.paused = !p.lab.RealTime()
}

func (p *play) edit(in rig.Input) {
	switch l := p.line; {
	case in.Kind == rig.Type:
		if l.offered {
			l.text = ""
		}
		l.text, l.offered, p.notice = l.text+in.Text, false, ""
	case in.Key == "backspace":
		letters := []rune(l.text)
		l.text, l.offered, p.notice = string(letters[:max(len(letters)-1, 0)]), false, ""
	case in.Key == "enter":
		if p.tell(l.enter(l.text)); p.notice == "" {
			p.line, p.pace.paused = nil, l.wasPaused
		}
	case in.Key == "escape":
		p.line, p.pace.paused, p.notice = nil, l.wasPaused, ""
	}
}

// strike gives the peer a key or a button. A click on another peer turns to that one.
func (p *play) strike(key rig.Key) error {
	aims := !p.captured && (key == "left" || key == "middle" || key == "right")
	at, inside := p.board.placeIn(p.peer)
	if aims && !inside {
		for _, other := range p.lab.Peers() {
			if _, inside := p.board.placeIn(other); inside {
				p.turnTo(other)
			}
		}
		return nil
	}
	controls, err := p.peer.Controls()
	if err != nil {
		return err
	}
	if _, err := controls.ParseKey(string(key)); err != nil {
		return fmt.Errorf("%s has no key %q", p.peer, key)
	}
	if aims {
		p.pressAt(key, at)
	} else {
		p.press(key)
	}
	return nil
}

// move follows the board's cursor, which was at from.
func (p *play) move(from image.Point) {
	switch at, inside := p.board.placeIn(p.peer); {
	case p.captured:
		p.nudge(p.board.cursor.Sub(from))
	case inside || p.button != "" || slices.ContainsFunc(p.held, func(k rig.Keystroke) bool { return k.Key == "left" || k.Key == "middle" || k.Key == "right" }):
		p.point(at)
	default:
		p.leave()
	}
}

// dress shows the play in a scene.
func (p *play) dress(sc *scene) {
	sc.played, sc.notice, sc.clock = p.peer.Name, p.notice, "recording   "+sc.clock
	switch {
	case p.line != nil:
		sc.keys, sc.notice = p.line.label+":   "+p.line.text+"|", cmp.Or(p.notice, "Enter  done      Esc  cancel")
	case p.pace.paused:
		sc.keys = "F6  play on      .  step a tick      ↑ ↓  faster, slower      click  one peer, or all      F7  next peer      F8  mark a golden      F10  finish"
	case p.captured:
		sc.keys = strings.Replace(playKeys, "capture", "free", 1)
	default:
		sc.keys = playKeys
	}
}
