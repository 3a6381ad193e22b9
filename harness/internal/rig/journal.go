package rig

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/treadlab/treadlab/harness/internal/lua/script"
	"github.com/treadlab/treadlab/internal/luatext"
)

// A Journal is all that was done to a lab, as the lines of a script that does it again.
type Journal struct {
	lines []string
	at    time.Duration // when the script has got to
	peers []*Peer
}

// Add writes a call that ran from one time to another, after a wait for the time before it.
func (j *Journal) Add(line string, from, to time.Duration) {
	j.catchUp(from)
	j.lines, j.at = append(j.lines, line), to
}

func (j *Journal) catchUp(now time.Duration) {
	if j != nil && now > j.at {
		j.lines, j.at = append(j.lines, fmt.Sprintf("lab:wait(%q)", now-j.at)), now
	}
}

// Variable is the name that the script has for a peer: its own, if that will do.
func (j *Journal) Variable(p *Peer) string {
	if !slices.Contains(j.peers, p) {
		j.peers = append(j.peers, p)
	}
	if script.IsName(p.Name) && p.Name != "lab" && !strings.HasPrefix(p.Name, "peer_") {
		return p.Name
	}
	return fmt.Sprint("peer_", slices.Index(j.peers, p)+1)
}

// Script is the journal as a test of that name, under some lines of comment.
func (j *Journal) Script(name string, comments ...string) []byte {
	var text []byte
	for _, line := range comments {
		text = fmt.Appendf(text, "-- %s\n", strings.Join(strings.Fields(line), " "))
	}
	return fmt.Appendf(text, "it(%s, function()\n  %s\nend)\n", luatext.Quote(name), strings.Join(j.lines, "\n  "))
}
