package programs

import (
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"github.com/treadlab/treadlab/harness/internal/programs/browser"
	"github.com/treadlab/treadlab/harness/internal/programs/driver"
	"github.com/treadlab/treadlab/harness/internal/programs/manifest"
	"github.com/treadlab/treadlab/harness/internal/programs/transcript"
	"github.com/treadlab/treadlab/harness/internal/rig"
	"github.com/treadlab/treadlab/harness/internal/script"
	"github.com/treadlab/treadlab/harness/internal/script/calls"
)

// maxWarnings bounds the different ones that a peer gets.
const maxWarnings = 20

// A player is a peer that runs a program. It implements rig.Player and driver.Owner.
type player struct {
	*rig.Peer
	session *session
	program *manifest.Program
	can     driver.Abilities
	machine driver.Machine
	// launch has what the script has asked for.
	launch driver.Launch
	env    []string

	hadWindow, hadMouse bool
	// oldFrames counts those that its earlier processes have shown.
	oldFrames int
	output    output
	usage     usage
	peeks     peeks
	vitals
	browser browser.Browser // if its program is one
	warned  map[string]bool

	// These are of its latest process.
	process  driver.Process // zero once it has ended
	exitCode *int
	// exitPlace is where it called os.Exit, if that is known.
	exitPlace string
}

func addPeer(l *calls.Session, drivers []driver.Driver, c rig.PeerConfig, options script.Value) (_ *rig.Peer, err error) {
	s, ok := calls.GameOf(l, newSession)
	if !ok {
		return nil, errors.New("tank peers and programs do not mix in one test; a peer with no option `program` is a tank")
	}
	p := &player{session: s, warned: map[string]bool{}}
	p.launch = driver.Launch{
		Owner: p, Env: p.environment, Args: script.Each(options.Get("args").List(), script.Value.Text), Window: c.Window,
		Raced: p.raced, FPS: defaultFPS, DrawEveryTick: options.Get("draw_every_tick").Bool(),
	}
	if fps := options.Get("fps"); !fps.IsNil() {
		p.launch.FPS = fps.Int()
	}
	if p.program, err = s.programNamed(options.Get("program").String()); err != nil {
		return nil, err
	}
	if err := p.takeURL(options.Get("url")); err != nil {
		return nil, err
	}
	for name, value := range options.Get("env").Entries() {
		if name == "" || strings.Contains(name, "=") {
			return nil, fmt.Errorf("%q cannot be the name of a variable", name)
		}
		p.env = append(p.env, name+"="+value.Text())
	}
	if p.launch.Clock, err = skewOf(options.Get("clock")); err != nil {
		return nil, err
	}
	if other := s.playerNamed(c.Name); other != nil {
		return nil, fmt.Errorf("there is a peer named %q already", other.Name)
	}
	if err := p.prepare(drivers); err != nil {
		return nil, err
	}
	if err := p.checkUnchanged(); err != nil {
		return nil, err
	}
	if !options.Get("size").IsNil() {
		if err := checkWindow(c.Window); err != nil {
			return nil, err
		}
	}
	if p.launch.Home, err = s.makeHome(p.program, script.Each(options.Get("files").List(), script.Value.String)); err != nil {
		return nil, err
	}
	return l.AddPeer(c, p)
}

func (s *session) programNamed(name string) (_ *manifest.Program, err error) {
	if s.manifest == nil {
		for _, place := range manifest.Places(s.lab.Script) {
			s.lab.Depends(place)
		}
		if s.manifest, err = manifest.Find(s.lab.Script); err != nil {
			return nil, err
		}
	}
	if s.manifest == nil {
		return nil, fmt.Errorf("there is no %s in this script's folder or above it, to name the program %q. `treadlab init` writes one for Go, Godot, LÖVE, Node and browser games", manifest.Name, name)
	}
	return s.manifest.Program(name)
}

// playerNamed ignores letter case, as host names do.
func (s *session) playerNamed(name string) *player {
	for _, p := range s.players {
		if strings.EqualFold(p.Name, name) {
			return p
		}
	}
	return nil
}

// Start implements rig.Player.
func (p *player) Start(peer *rig.Peer) (rig.Process, error) {
	if p.Peer == nil {
		p.Peer, p.session.players = peer, append(p.session.players, p)
		p.output.Transcript = transcript.New(string(p.session.lab.Scratch))
	}
	p.output.restart()
	p.started()
	p.launch.Peer = peer
	if err := p.installMarks(); err != nil {
		return rig.Process{}, err
	}
	p.measure()
	p.watchState()
	started, err := p.machine.Start(p.launch)
	if err != nil {
		return rig.Process{}, fmt.Errorf("cannot start %s for %s: %w", p.program.Name, p, err)
	}
	p.process, p.exitCode, p.exitPlace = started, nil, ""
	process := rig.Process{Life: life{started.Life, p}, State: func() string { return string(p.output.state) }}
	if started.Screen != nil {
		process.Controls, process.Screen = window{started.Screen, p}, window{started.Screen, p}
		process.Text = window{started.Screen, p}.reader()
	}
	return process, nil
}

// environment is all that a program gets. Later entries hold over earlier ones.
func (p *player) environment(home string, more ...string) []string {
	return slices.Concat([]string{
		"TREADLAB=1", "TREADLAB_PEER=" + p.Name, "TREADLAB_IP=" + p.Host.Addr().String(),
		"HOME=" + home, "PWD=" + home, "TMPDIR=" + home, "USER=" + p.Name, "TZ=UTC", "LANG=C.UTF-8",
	}, p.buildVariables(home), more, p.env)
}

// A life is a driver's, as the rig takes it.
type life struct {
	driver.Life
	player *player
}

func (life) Status() rig.Status { return rig.Status{Phase: "running", Label: "running"} }

func (l life) Leave() bool {
	if page := l.player.browser.Page; page != nil {
		page.Quit()
	} else {
		l.Terminate()
	}
	return false
}

func (l life) Kill() {
	l.player.measure()
	l.Life.Kill()
	l.player.stopped(128 + 9)
}

func (p *player) stopped(code int) {
	if p.process.Screen != nil && p.process.Screen.Waiting() > 0 {
		p.Warn("its process ended before it had got all its input")
	}
	p.measure()
	p.peeks.forget()
	p.oldFrames, p.process, p.exitCode = p.frames(), driver.Process{}, &code
	p.endLine()
}

// Warn puts a text in the peer's log and among the report's notes, the first time.
func (p *player) Warn(text string) {
	if !p.warned[text] && len(p.warned) < maxWarnings {
		p.warned[text], p.output.warning = true, text
		p.Log(slog.LevelWarn, "[lab] "+text)
		p.session.note(p, text)
	}
}
