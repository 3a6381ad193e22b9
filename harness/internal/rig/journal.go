package rig

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/treadlab/treadlab/harness/internal/script"
)

// A Journal is all that was done to a lab, as the lines of a script that does it again.
type Journal struct {
	Lines []string
	at    time.Duration // when the script has got to
	// Peers are those that the lines name.
	Peers []*Peer
}

// Add writes a call that ran from one time to another, after a wait for the time before it.
func (j *Journal) Add(line string, from, to time.Duration) {
	j.catchUp(from)
	j.Lines, j.at = append(j.Lines, line), to
}

// Pause writes a wait of no time, unless the script has only just waited.
func (j *Journal) Pause(now time.Duration) {
	if j.catchUp(now); len(j.Lines) == 0 || !strings.HasPrefix(j.Lines[len(j.Lines)-1], "lab:wait(") {
		j.Lines = append(j.Lines, `lab:wait("0s")`)
	}
}

func (j *Journal) catchUp(now time.Duration) {
	if j != nil && now > j.at {
		j.Lines, j.at = append(j.Lines, fmt.Sprintf("lab:wait(%q)", now-j.at)), now
	}
}

// Variable is the name that the script has for a peer: its own, if that will do.
func (j *Journal) Variable(p *Peer) string {
	if !slices.Contains(j.Peers, p) {
		j.Peers = append(j.Peers, p)
	}
	if script.IsName(p.Name) && p.Name != "lab" && p.Name != "peers" && !strings.HasPrefix(p.Name, "peer_") {
		return p.Name
	}
	return fmt.Sprint("peer_", slices.Index(j.Peers, p)+1)
}

// Journaling writes in j all that do does.
func (l *Lab) Journaling(j *Journal, do func() error) error {
	l.Journal, j.at = j, l.Now()
	err := do()
	j.catchUp(l.Now())
	l.Journal = nil
	return err
}
