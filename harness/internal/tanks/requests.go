package tanks

import (
	"image"
	"strings"

	"github.com/treadlab/treadlab/game"
	"github.com/treadlab/treadlab/harness/internal/tanks/remote"
)

// request makes a function that runs do on a player's game, wherever that is.
// The game answers for the present moment or, while frozen, for when it froze.
func request[A, R any](do func(*game.Peer, A) (R, error)) func(*player, A) (R, error) {
	elsewhere := remote.Define(do)
	return func(p *player, arg A) (R, error) {
		if p.local != nil {
			return do(p.local.game(), arg)
		}
		return elsewhere(p.remote, arg)
	}
}

type none struct{}

// These four are request for methods of other shapes. Where there is no error to
// give, a real process that has ended gives zero, and the lab hears of its crash.

func ask[R any](do func(*game.Peer) (R, error)) func(*player) (R, error) {
	send := request(func(g *game.Peer, _ none) (R, error) { return do(g) })
	return func(p *player) (R, error) { return send(p, none{}) }
}

func get[R any](do func(*game.Peer) R) func(*player) R {
	send := ask(func(g *game.Peer) (R, error) { return do(g), nil })
	return func(p *player) R {
		result, _ := send(p)
		return result
	}
}

func order[A any](do func(*game.Peer, A) error) func(*player, A) error {
	send := request(func(g *game.Peer, arg A) (none, error) { return none{}, do(g, arg) })
	return func(p *player, arg A) error {
		_, err := send(p, arg)
		return err
	}
}

func tell[A any](do func(*game.Peer, A)) func(*player, A) {
	send := request(func(g *game.Peer, arg A) (none, error) {
		do(g, arg)
		return none{}, nil
	})
	return func(p *player, arg A) { _, _ = send(p, arg) }
}

// An expectation is how many peers an election waits for, and whether the lobby holds the match back.
type expectation struct {
	Want int
	Hold bool
}

// A staged is the arguments of any staging order.
type staged struct {
	Seat        game.Seat
	Name        string
	X, Y, Value float64
}

// All that the harness asks of a game.Peer.
var (
	hostingOf   = get((*game.Peer).Hosting)
	electionOf  = get((*game.Peer).Election)
	netOf       = get((*game.Peer).Net)
	trafficOf   = get((*game.Peer).Traffic)
	snapshotsOf = get((*game.Peer).Snapshots)
	layoutOf    = get((*game.Peer).Layout)
	frameOf     = get((*game.Peer).Frame)
	undrawnOf   = get((*game.Peer).Undrawn)
	ordersOf    = get((*game.Peer).Orders)
	resultOf    = get((*game.Peer).Result)
	waitingOf   = get(func(g *game.Peer) string {
		status, problem := g.Waiting()
		return strings.TrimSpace(strings.TrimSuffix(status, ".") + ". " + problem)
	})
	problemOf = get(func(g *game.Peer) string {
		_, problem := g.Waiting()
		return problem
	})
	tankOf     = ask((*game.Peer).Tank)
	hashOf     = ask((*game.Peer).Hash)
	viewOf     = request((*game.Peer).View)
	frameWith  = request((*game.Peer).FrameWith)
	overviewOf = request((*game.Peer).Overview)
	eventsOf   = request(func(g *game.Peer, kind string) ([]game.Event, error) { return g.Events(kind), nil })
	worldOf    = request(func(g *game.Peer, sections []string) (game.Field, error) { return g.World(sections...) })
	tileOf     = request(func(g *game.Peer, at image.Point) (game.Tile, error) { return g.Tile(at.X, at.Y) })
	aim        = request(func(g *game.Peer, at [2]float64) (game.Input, error) { return g.Aim(at[0], at[1]) })
	soundsOf   = ask(func(g *game.Peer) ([]game.Sound, error) { return g.Sounds(), nil })

	stageTank = order(func(g *game.Peer, s staged) error { return g.StageTank(s.Seat, s.Name, s.Value) })
	setTile   = order(func(g *game.Peer, s staged) error { return g.SetTile(int(s.X), int(s.Y), s.Name) })
	spawn     = order(func(g *game.Peer, s staged) error { return g.Spawn(s.Name, s.X, s.Y, s.Seat) })
	destroy   = order((*game.Peer).Destroy)
	tamper    = order((*game.Peer).Tamper)

	expect        = tell(func(g *game.Peer, e expectation) { g.Expect(e.Want, e.Hold) })
	setBackups    = tell((*game.Peer).SetBackups)
	stallEvents   = tell((*game.Peer).StallEvents)
	setDeathCount = tell((*game.Peer).SetDeathCount)
	endRecording  = tell(func(g *game.Peer, _ none) { g.EndRecording() })
)
