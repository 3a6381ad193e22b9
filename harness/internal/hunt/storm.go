package hunt

import (
	"cmp"
	"errors"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/treadlab/treadlab/harness/internal/result"
	"github.com/treadlab/treadlab/harness/internal/rig"
	"github.com/treadlab/treadlab/netsim"
)

// ErrNoPeers refuses chaos in a lab with none.
var ErrNoPeers = errors.New("chaos needs peers: add some with lab:peer")

// A Storm is a plan in progress.
type Storm struct {
	Lab     *rig.Lab
	Profile Profile
	Journal *Journal
	// Spare are peers that it leaves alone.
	Spare []*rig.Peer
	// Enough, if set, can end a plan that has no faults before its time.
	Enough func() bool
	// Given counts the faults that have had an effect, by kind.
	Given result.Counts

	deeds int // counts its actions and its steps
	// at is the fault whose step it is at, or nil. acted has those that have done anything, the latest last.
	at    *Fault
	acted []*Fault
	// generations are the peers', as of its start.
	generations []int
	peers       []*rig.Peer
	// links has each peer's link from before the storm, and given its link now.
	links, given map[*rig.Peer]netsim.Link
	keepsServers bool
	otherFPS     map[*rig.Peer]bool
	agenda       []step // in order of time
	end          time.Duration
}

type step struct {
	at time.Duration
	do func() error
	of *Fault
}

// Run gives the faults, and mends them all.
// It stops at a finding that is not allowed, unless it writes a journal, which
// must go on to the end to serve as a test once the bug is gone.
func (s *Storm) Run(plan Plan) error {
	s.links, s.end = map[*rig.Peer]netsim.Link{}, s.Lab.Now()+plan.Duration
	for _, p := range s.Lab.Peers() {
		if !p.Left() && !slices.Contains(s.Spare, p) {
			s.peers, s.generations, s.links[p] = append(s.peers, p), append(s.generations, p.Generation), p.Link
		}
	}
	if len(s.peers) == 0 {
		return ErrNoPeers
	}
	s.given = maps.Clone(s.links)
	for _, f := range plan.Faults {
		kind, err := s.Profile.kindNamed(f.Kind)
		if err != nil {
			return err
		}
		s.at = &f
		s.After(f.At, func() error { return s.begin(kind, f) })
	}
	for len(s.agenda) > 0 {
		next := s.agenda[0]
		s.agenda = s.agenda[1:]
		if err := s.waitUntil(next.at); err != nil {
			return err
		}
		s.at = next.of
		if err := next.do(); err != nil {
			return err
		}
	}
	s.at = nil
	if err := s.waitUntil(s.end); err != nil {
		return err
	}
	errs := []error{s.heal()}
	for _, p := range s.peers {
		if s.Lab.Crash() == nil { // or a journal would have the restart as one more fault
			errs = append(errs, s.revive(p))
		}
	}
	return errors.Join(errs...)
}

func (s *Storm) begin(kind *Kind, f Fault) error {
	before := s.deeds
	err := kind.Begin(s, s.aim(kind, f), f, rand.New(rand.NewPCG(f.Dice, 0)))
	if s.deeds > before {
		s.Given.Add(result.Counts{string(kind.Name): 1})
	}
	return err
}

// Do applies an action, and writes it in the journal.
func (s *Storm) Do(a rig.Action) error {
	s.deeds++
	if s.at != nil {
		s.acted = append(slices.DeleteFunc(s.acted, func(f *Fault) bool { return f == s.at }), s.at)
	}
	began := s.Lab.Now()
	err := s.Lab.Do(a)
	s.Journal.Add(func() string { return s.Journal.Lua(a.Call()) }, began, s.Lab.Now(), err)
	return err
}

// Suspects lists what may have brought about a failure on a peer: a plain restart of it, if it has
// had any, and then the faults that have acted, the latest first.
func (s *Storm) Suspects(failed string) (suspects []Fault) {
	for i, p := range s.peers {
		if p.Name == failed && p.Generation > s.generations[i] && slices.Contains(s.Profile.Kinds, Restart) {
			suspects = append(suspects, Fault{Kind: Restart.Name, Target: Target(i)})
		}
	}
	for _, f := range slices.Backward(s.acted) {
		suspects = append(suspects, *f)
	}
	return suspects
}

// After puts a step on the agenda. None is later than the end.
func (s *Storm) After(d time.Duration, do func() error) {
	s.deeds++
	at := min(s.Lab.Now()+d, s.end)
	i, _ := slices.BinarySearchFunc(s.agenda, at+1, func(st step, t time.Duration) int { return cmp.Compare(st.at, t) })
	s.agenda = slices.Insert(s.agenda, i, step{at, do, s.at})
}

func (s *Storm) waitUntil(at time.Duration) error {
	if at == s.Lab.Now() {
		s.Journal.pause(at)
	}
	_, err := s.Lab.Until(at-s.Lab.Now(), func() (bool, error) {
		enough := s.Enough != nil && s.Enough()
		if s.Journal != nil {
			return enough, nil
		}
		return enough, s.Lab.Findings.Verdict()
	})
	return err
}

func (s *Storm) peerFor(f Fault) *rig.Peer {
	if f.Target >= 0 {
		return s.peers[int(f.Target)%len(s.peers)]
	}
	if i := slices.IndexFunc(s.peers, s.Profile.Roles[-1-f.Target]); i >= 0 {
		return s.peers[i]
	}
	return s.peers[f.Dice%uint64(len(s.peers))]
}
