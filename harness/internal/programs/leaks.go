package programs

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/treadlab/treadlab/harness/internal/programs/driver"
	"github.com/treadlab/treadlab/harness/internal/result"
	"github.com/treadlab/treadlab/harness/internal/rig"
	"github.com/treadlab/treadlab/harness/internal/script"
	"github.com/treadlab/treadlab/harness/internal/script/calls"
)

// A leakCheck has some peers come and go, and watches what the others hold. Each stage clears
// the suspects that some healthy habit explains, so most games see only the first.
type leakCheck struct {
	*session
	visitors, hosts []*player
	manner
	// rejoin takes a visitor through its menu. It may be nil.
	rejoin func(*rig.Peer) error
	// visits counts those so far. In one, each visitor comes and goes.
	visits int
	// planned is about how many there are to be, if a suspect lasts.
	planned int
	// held has the latest count, and first the one after the warm-up, which took firstVisits.
	held, first map[suspect]driver.Holding
	firstVisits int
	suspects    []suspect
}

// A suspect is something that a peer holds.
type suspect struct {
	host *player
	driver.Origin
}

// A manner is how players visit. Games keep their books differently for each.
type manner struct {
	stay, away time.Duration
	// saysGoodbye has them sent SIGTERM first.
	saysGoodbye bool
}

const (
	// settle is the time that a game has to forget those who have gone, before each count.
	settle = 20 * time.Second
	// A game may keep a session for a long time on purpose. Its threads are slower to run under the tracer.
	keepsFor, tracedKeepsFor = 65 * time.Minute, 31 * time.Minute
	// A pool may grow until it has seen so many players, and a Go program's cache for longer. Those that are slow to start are fewer.
	poolSize, cacheSize, slowPoolSize = 260, 1030, 130
)

// Epilogue implements calls.Closer. In some runs of a hunt it looks for leaks.
func (s *session) Epilogue(chaos *calls.Chaos) error {
	if !s.isDrawn(1, 4) || s.lab.RealTime() || !chaos.Restarts {
		return nil
	}
	visitors := slices.DeleteFunc(s.likelyVisitors(), func(p *player) bool { return !slices.Contains(chaos.Peers, p.Peer) })
	if len(visitors) == 0 {
		return nil
	}
	if s.luck(3) == 0 { // so that the other players are watched too
		visitors = visitors[len(visitors)-1:]
	}
	err := s.checkLeaks(visitors, chaos.Rejoin)
	if err != nil && s.lab.Context().Err() != nil {
		s.lab.Recorder.SetNotice("a check for leaks was stopped before its verdict; a longer --timeout gives it time")
		return nil //nolint:nilerr // the test itself has passed, and a slow check is no fault of the game
	}
	if _, isFinding := errors.AsType[*rig.Found](err); isFinding { // the test's end tells of it
		return errors.New("that came after the script had passed, while a check for leaks had players come and go")
	}
	return err
}

// luck draws a number below n from the seed. It is the same for each n.
func (s *session) luck(n uint64) uint64 {
	return xxhash.Sum64(fmt.Append(nil, s.lab.Seed, n)) % n
}

// likelyVisitors are the players that are up. If there are only players, the first stays.
func (s *session) likelyVisitors() []*player {
	up := slices.DeleteFunc(slices.Clone(s.players), func(p *player) bool { return p.Down() })
	if visitors := slices.DeleteFunc(slices.Clone(up), func(p *player) bool { return !p.isPlayer() }); len(visitors) < len(up) {
		return visitors
	}
	return up[min(len(up), 1):]
}

// checkLeaks leaves the visitors down.
func (s *session) checkLeaks(visitors []*player, rejoin func(*rig.Peer) error) error {
	c := &leakCheck{session: s, visitors: visitors, rejoin: rejoin, manner: manner{2 * time.Second, time.Second, s.luck(2) == 0}}
	if s.luck(5) < 2 {
		c.stay, c.away = 8*time.Second, 12*time.Second
	}
	for _, p := range s.players {
		if inventory, is := p.process.Life.(driver.Inventory); is && !slices.Contains(visitors, p) {
			c.hosts = append(c.hosts, p)
			inventory.Trace(true)
			defer inventory.Trace(false)
		}
	}
	if c.hosts == nil {
		return nil
	}
	s.isVisited = true
	defer func() { s.isVisited = false }()
	return s.lab.Unwatched(c.run)
}

func (c *leakCheck) run() error {
	batch, most, pause, err := c.sizes()
	if err := cmp.Or(err, c.leave(), c.round(batch/4, c.stay)); err != nil {
		return err
	}
	c.first, c.firstVisits, c.planned = c.held, c.visits, most/len(c.visitors)+2*batch
	stages := []func() error{
		func() error { return c.keepGrowing(batch) },
		// What grows as much in one long visit grows with time or with play.
		func() error {
			before := c.held
			err := c.round(1, time.Duration(batch)*(c.stay+c.away))
			c.clear(func(s suspect) bool { return 2*c.growth(s, before) > before[s].Amount-c.first[s].Amount })
			return err
		},
		func() error { return c.keepGrowing(2 * batch) },
		// What is gone after a long time was only kept for a while. A game may sweep only when someone comes.
		func() error {
			err := cmp.Or(c.wait(pause), c.round(1, c.stay))
			c.clear(func(s suspect) bool { return c.growth(s, c.first) < c.least(s, c.visits-c.firstVisits) })
			return err
		},
		// What stops growing is a pool or a cache.
		func() error { return c.fill(most, batch) },
		func() error { return c.keepGrowing(2 * batch) },
	}
	for i := 0; i < len(stages) && (i == 0 || len(c.suspects) > 0); i++ {
		if err := stages[i](); err != nil {
			return err
		}
	}
	if c.accuse(); len(c.suspects) == 0 {
		c.lab.Recorder.Note(fmt.Sprintf("No leak showed in %s.", result.Count(c.visits, "visit")))
	}
	return nil
}

// sizes gives the visits of the first round, the players who fill any pool, and the time after which nothing is kept on purpose.
func (c *leakCheck) sizes() (batch, most int, pause time.Duration, err error) {
	const slowToStart = 100 << 20 // as the runtimes of Node and Java are
	batch, most, pause = 8, poolSize, keepsFor
	for _, p := range c.visitors {
		var mapped int64
		if inventory, is := p.process.Life.(driver.Inventory); is && p.program.Go == "" {
			held, failed := inventory.Holdings()
			for origin, h := range held {
				if origin.Resource == driver.MappedBytes {
					mapped += h.Amount
				}
			}
			err = cmp.Or(err, failed)
		}
		if p.machine.HasScreen || mapped > slowToStart {
			batch, most = 4, slowPoolSize
		}
	}
	if slices.ContainsFunc(c.hosts, func(p *player) bool { return p.usage.total.Goroutines == 0 || p.machine.HasScreen }) {
		pause = tracedKeepsFor
	}
	return batch, most, pause, err
}

// least is the growth that counts, for so many visits. Less memory than that may be a line in a table of scores.
func (c *leakCheck) least(s suspect, visits int) int64 {
	switch s.Resource {
	case driver.LiveBytes:
		return int64(visits) * 512
	case driver.MappedBytes:
		return int64(visits) * max(8<<10, c.garbage(s)/int64(c.planned))
	default:
		return int64(visits+1) / 2
	}
}

// garbage is how much mapped memory may be that. A collector lets it grow to about as much as is in use, or to a few megabytes.
func (c *leakCheck) garbage(s suspect) int64 { return max(4<<20, c.first[s].Amount) }

func (c *leakCheck) growth(s suspect, since map[suspect]driver.Holding) int64 {
	return c.held[s].Amount - since[s].Amount
}

func (c *leakCheck) clear(isInnocent func(suspect) bool) {
	c.suspects = slices.DeleteFunc(c.suspects, isInnocent)
}

// keepGrowing clears all that some more visits do not add to. At first, everything is a suspect.
func (c *leakCheck) keepGrowing(visits int) error {
	before, isFirst := c.held, c.visits == c.firstVisits
	err := c.round(visits, c.stay)
	if isFirst {
		c.suspects = slices.Collect(maps.Keys(c.held))
	}
	c.clear(func(s suspect) bool { return c.growth(s, before) < c.least(s, visits) })
	return err
}

// fill goes on until so many players have come. A queue that drops its oldest from a slice
// still grows between its reallocations, so Go's memory must also keep up its pace.
func (c *leakCheck) fill(players, leastVisits int) error {
	if players == poolSize && !slices.ContainsFunc(c.suspects, func(s suspect) bool { return s.Resource != driver.LiveBytes }) {
		players = cacheSize
	}
	before, earlier, visits := c.held, int64(c.visits-c.firstVisits), max(players/len(c.visitors)-c.visits, leastVisits)
	err := c.keepGrowing(visits)
	c.clear(func(s suspect) bool {
		expected := (before[s].Amount - c.first[s].Amount) * int64(visits) / earlier
		return s.Resource == driver.LiveBytes && c.growth(s, before) < expected*3/4
	})
	return err
}

// round makes some visits, and counts what the hosts then hold.
func (c *leakCheck) round(visits int, stay time.Duration) error {
	for range visits {
		if err := c.visit(stay); err != nil {
			return err
		}
	}
	if err := c.wait(settle); err != nil {
		return err
	}
	c.held = map[suspect]driver.Holding{}
	for _, p := range c.hosts {
		if inventory, isUp := p.process.Life.(driver.Inventory); isUp {
			held, err := inventory.Holdings()
			if err != nil {
				p.Warn("leaks were not looked for, since " + err.Error())
				continue
			}
			for origin, h := range held {
				c.held[suspect{p, origin}] = h
			}
		}
	}
	return nil
}

func (c *leakCheck) visit(stay time.Duration) error {
	c.visits++
	if err := c.come(); err != nil {
		return err
	}
	if err := c.wait(stay); err != nil {
		return err
	}
	return c.leave()
}

func (c *leakCheck) come() (err error) {
	for _, p := range c.visitors {
		err = cmp.Or(err, c.lab.Do(rig.Restart{Peer: p.Peer}))
		if err == nil && c.rejoin != nil {
			_ = c.rejoin(p.Peer) // a player may be turned away
		}
	}
	return err
}

func (c *leakCheck) leave() (err error) {
	for _, p := range c.visitors {
		if c.saysGoodbye && !p.Down() && !p.Frozen() {
			err = cmp.Or(err, c.lab.Do(rig.Leave{Peer: p.Peer}))
		}
	}
	if c.saysGoodbye {
		err = cmp.Or(err, c.wait(c.away/2))
	}
	for _, p := range c.visitors {
		if !p.Down() {
			err = cmp.Or(err, c.lab.Do(rig.Kill{Peer: p.Peer}))
		}
	}
	return cmp.Or(err, c.wait(c.away))
}

// wait ends at a crash.
func (c *leakCheck) wait(d time.Duration) error {
	_, err := c.lab.Until(d, func() (bool, error) { return false, nil })
	return err
}

// ranks puts first what holds the rest: a goroutine that is left keeps its memory and its socket.
var ranks = []driver.Resource{driver.Goroutine, driver.Child, driver.Thread, driver.Descriptor, driver.LiveBytes, driver.MappedBytes}

// accuse files a finding for each host that has suspects left.
func (c *leakCheck) accuse() {
	c.clear(func(s suspect) bool {
		return s.Resource == driver.MappedBytes && c.growth(s, c.first) < c.garbage(s)
	})
	slices.SortFunc(c.suspects, func(a, b suspect) int {
		return cmp.Or(cmp.Compare(slices.Index(ranks, a.Resource), slices.Index(ranks, b.Resource)), cmp.Compare(c.growth(b, c.first), c.growth(a, c.first)), cmp.Compare(a.From, b.From))
	})
	for _, host := range c.hosts {
		own := slices.DeleteFunc(slices.Clone(c.suspects), func(s suspect) bool { return s.host != host })
		if len(own) == 0 {
			continue
		}
		names := strings.Join(script.Each(c.visitors, (*player).String), " and ")
		message := fmt.Sprintf("it keeps more each time that a player has come and gone. After %s by %s it has %s%s",
			result.Count(c.visits-c.firstVisits, "visit"), names, c.describe(own[0]), c.held[own[0]].Detail)
		for _, s := range own[1:min(len(own), 5)] {
			message += "\n  It also has " + c.describe(s)
		}
		c.lab.Findings.Add(result.Finding{Kind: leak, Peer: host.Name, Message: message, Cause: fmt.Sprintf("leak of %s %s", plural(own[0].Resource), own[0].From)})
	}
}

func plural(r driver.Resource) string {
	switch r {
	case driver.LiveBytes, driver.MappedBytes:
		return "memory"
	case driver.Child:
		return "child processes"
	default:
		return string(r) + "s"
	}
}

func (c *leakCheck) describe(s suspect) string {
	if plural(s.Resource) == "memory" {
		return fmt.Sprintf("%d KiB more memory %s", c.growth(s, c.first)>>10, s.From)
	}
	return fmt.Sprintf("%d more %s %s", c.growth(s, c.first), plural(s.Resource), s.From)
}

var leakCall = script.Method[*calls.Session]{
	Name: "check_leaks", Doc: "Has players come and go, and files a finding `leak` for a program that keeps more each time. It takes two minutes of virtual time, or hours if something grows, and then starts them again. A hunt does this by itself.",
	Params: script.Fields{opt("players", script.ListOf(calls.PeerType), "Default: the clients that are up.")},
	Do: func(l *calls.Session, c *script.Call) (any, error) {
		s, ok := calls.GameOf(l, newSession)
		if !ok {
			return nil, errors.New("check_leaks is for programs")
		} else if err := l.NeedsVirtualTime("check_leaks"); err != nil {
			return nil, err
		}
		visitors := s.likelyVisitors()
		if players := c.Arg("players"); !players.IsNil() {
			visitors = slices.DeleteFunc(slices.Clone(s.players), func(p *player) bool {
				return !slices.ContainsFunc(players.List(), func(v script.Value) bool { return calls.PeerOf(v) == p.Peer })
			})
		}
		if len(visitors) == 0 || !slices.ContainsFunc(s.players, func(p *player) bool { return !p.Down() && !slices.Contains(visitors, p) }) {
			return nil, errors.New("check_leaks needs a client that has dialled another peer, to come and go, and a peer that is up and stays")
		}
		if err := s.checkLeaks(visitors, nil); err != nil {
			return nil, err
		}
		return nil, (&leakCheck{session: s, visitors: visitors}).come()
	},
}
