package programs

import (
	"errors"
	"fmt"
	"log/slog"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/treadlab/treadlab/harness/internal/programs/screen/vmguest"
	"github.com/treadlab/treadlab/harness/internal/programs/transcript"

	"github.com/treadlab/treadlab/harness/internal/programs/manifest"
	"github.com/treadlab/treadlab/harness/internal/report"
	"github.com/treadlab/treadlab/harness/internal/rig"
	"github.com/treadlab/treadlab/harness/internal/script"
	"github.com/treadlab/treadlab/internal/tcp"
)

// maxWarnings bounds the different ones that a peer gets.
const maxWarnings = 20

// A player is a peer that runs a program. It implements rig.Player.
type player struct {
	*rig.Peer
	session                  *session
	program                  *manifest.Program
	binary                   string
	args, env                []string
	skew                     skew
	home                     string
	hasScreen, drawEveryTick bool
	// size is what the script has asked of its window. It may have no width.
	size rig.Window

	host addressed
	tcp  *tcp.Stack
	// published says that a script or a program has asked for its address.
	published           bool
	hadWindow, hadMouse bool
	guests              []*vmguest.Screen // of all its processes
	output              output
	warned              map[string]bool

	// These are of its latest process.
	process  driver
	screen   screen // or nil
	exitCode *int
	// exitPlace is where it called os.Exit, if that is known.
	exitPlace string
}

// An addressed is a machine, in virtual time or in real time.
type addressed interface {
	Addr() netip.Addr
	PublicAddr() netip.Addr
}

// A driver runs one process, in virtual time or in real time.
type driver interface {
	Kill()
	Terminate()
	Write(text string) error
	Freeze(time.Duration) error
	Frozen() bool
}

func addPeer(l *rig.Lab, c rig.PeerConfig, options script.Value) (_ *rig.Peer, err error) {
	s, ok := rig.GameOf(l, newSession)
	if !ok {
		return nil, errors.New("tank peers and programs do not mix in one test; a peer with no option `program` is a tank")
	}
	p := &player{session: s, warned: map[string]bool{}, args: script.Each(options.Get("args").List(), script.Value.Text)}
	if p.program, err = s.programNamed(options.Get("program").String()); err != nil {
		return nil, err
	}
	for name, value := range options.Get("env").Entries() {
		if name == "" || strings.Contains(name, "=") {
			return nil, fmt.Errorf("%q cannot be the name of a variable", name)
		}
		p.env = append(p.env, name+"="+value.Text())
	}
	if p.skew, err = skewOf(options.Get("clock")); err != nil {
		return nil, err
	}
	if other := s.playerNamed(c.Name); other != nil {
		return nil, fmt.Errorf("there is a peer named %q already", other.Name)
	}
	if err := p.prepare(); err != nil {
		return nil, err
	}
	if err := p.checkUnchanged(); err != nil {
		return nil, err
	}
	p.size, p.drawEveryTick = c.Window, options.Get("draw_every_tick").Bool()
	if !options.Get("size").IsNil() {
		if err := checkWindow(c.Window); err != nil {
			return nil, err
		}
	}
	if p.home, err = s.makeHome(p.program, script.Each(options.Get("files").List(), script.Value.String)); err != nil {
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
		return nil, fmt.Errorf("there is no %s in this script's folder or above it, to name the program %q. In a Go module, `treadlab init` writes one", manifest.Name, name)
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
		p.output.Transcript = transcript.New(string(p.Lab.Scratch))
	}
	p.output.restart()
	started, screen, err := p.start()
	if err != nil {
		return nil, fmt.Errorf("cannot start %s for %s: %w", p.program.Name, p, err)
	}
	p.process, p.screen, p.exitCode, p.exitPlace = started, screen, nil, ""
	if screen != nil {
		return windowed{process{started, p}, screen}, nil
	}
	return process{started, p}, nil
}

// environment is all that a program gets. Later entries hold over earlier ones.
func (p *player) environment(home string, more ...string) []string {
	return slices.Concat([]string{
		"TREADLAB=1", "TREADLAB_PEER=" + p.Name, "TREADLAB_IP=" + p.host.Addr().String(),
		"HOME=" + home, "PWD=" + home, "TMPDIR=" + home, "USER=" + p.Name, "TZ=UTC", "LANG=C.UTF-8",
	}, more, p.env)
}

// A process is a driver as the rig takes it.
type process struct {
	driver
	player *player
}

func (process) Status() rig.Status { return rig.Status{Phase: "running", Label: "running"} }

// State implements rig.Stater.
func (p process) State() string { return string(p.player.output.state) }

func (p process) Leave() bool {
	p.Terminate()
	return false
}

func (p process) Kill() {
	p.driver.Kill()
	p.player.stopped(128 + 9)
}

func (p *player) stopped(code int) {
	if p.screen != nil && p.screen.Waiting() > 0 {
		p.Warn("its process ended before it had got all its input")
	}
	p.process, p.screen, p.exitCode = nil, nil, &code
	p.endLine()
}

func (p *player) publish() netip.Addr {
	p.published = true
	return p.host.PublicAddr()
}

// Resolve gives the address of a peer's name.
func (p *player) Resolve(name string) (netip.Addr, bool) {
	name = strings.TrimSuffix(name, ".")
	if other := p.session.playerNamed(name); other != nil {
		return other.publish(), true
	}
	if strings.EqualFold(name, "localhost") {
		return netip.AddrFrom4([4]byte{127, 0, 0, 1}), true
	}
	p.Warn(fmt.Sprintf("it looked up %q, which is the name of no peer", report.Clip(name, 100)))
	return netip.Addr{}, false
}

// Warn puts a text in the peer's log and among the report's notes, the first time.
func (p *player) Warn(text string) {
	if !p.warned[text] && len(p.warned) < maxWarnings {
		p.warned[text], p.output.warning = true, text
		p.Log(slog.LevelWarn, "[lab] "+text)
		p.Lab.Recorder.Note(p.Name + ": " + text + ".")
	}
}
