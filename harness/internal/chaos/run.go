package chaos

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/treadlab/treadlab/harness/internal/rig"
	"github.com/treadlab/treadlab/netsim"
)

// A storm is a plan in progress. All that it does it writes in the journal, as
// the calls that a script would make.
type storm struct {
	lab     *rig.Lab
	journal *Journal // or nil
	peers   []*rig.Peer
	links   map[*rig.Peer]netsim.Link // as they were before
	agenda  []step                    // in order of time
	end     time.Duration
}

type step struct {
	at time.Duration
	do func() error
}

// Run gives the faults, mends them all, and requires that the peers converge.
// It stops at a finding that is not allowed, unless it writes a journal, which
// must go on to the end to serve as a test once the bug is gone.
func Run(lab *rig.Lab, plan Plan, journal *Journal) error {
	s := &storm{lab: lab, journal: journal, links: map[*rig.Peer]netsim.Link{}, end: lab.Now() + plan.Duration}
	for _, p := range lab.Peers() {
		if !p.Left() {
			s.peers, s.links[p] = append(s.peers, p), p.Link
		}
	}
	if len(s.peers) == 0 {
		return errors.New("chaos needs peers: add some with lab:peer")
	}
	for _, f := range plan.Faults {
		s.after(f.At, func() error { return s.begin(f) })
	}
	for len(s.agenda) > 0 {
		next := s.agenda[0]
		s.agenda = s.agenda[1:]
		if err := s.waitUntil(next.at); err != nil {
			return err
		}
		if err := next.do(); err != nil {
			return err
		}
	}
	if err := s.waitUntil(s.end); err != nil {
		return err
	}
	return s.calm()
}

// after puts a step on the agenda. None is later than the end.
func (s *storm) after(d time.Duration, do func() error) {
	at := min(s.lab.Now()+d, s.end)
	i, _ := slices.BinarySearchFunc(s.agenda, at+1, func(st step, t time.Duration) int { return cmp.Compare(st.at, t) })
	s.agenda = slices.Insert(s.agenda, i, step{at, do})
}

func (s *storm) waitUntil(at time.Duration) error {
	_, err := s.lab.Until(at-s.lab.Now(), func() (bool, error) {
		if s.journal != nil {
			return false, nil
		}
		return false, s.lab.Verdict()
	})
	return err
}

func (s *storm) calm() error {
	errs := []error{s.heal()}
	for _, p := range s.peers {
		errs = append(errs, s.revive(p), s.unstall(p))
	}
	if err := errors.Join(errs...); err != nil {
		return err
	}
	s.journal.Add(s.lab.Now(), "lab:converge()")
	err := s.lab.Converge()
	s.journal.Resume(s.lab.Now())
	return cmp.Or(s.lab.Verdict(), err)
}
