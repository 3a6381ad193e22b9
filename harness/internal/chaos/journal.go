package chaos

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/treadlab/treadlab/harness/internal/lua/script"
	"github.com/treadlab/treadlab/harness/internal/rig"
	"github.com/treadlab/treadlab/internal/luatext"
)

// A Journal is all that was done to a lab, as the lines of a script that does
// it again. A nil Journal keeps nothing.
type Journal struct {
	lines []string
	at    time.Duration // when the script has got to
	peers []*rig.Peer
}

// Add writes a line, after a wait for the time that has passed.
func (j *Journal) Add(now time.Duration, line string) {
	if j != nil {
		j.CatchUp(now)
		j.lines = append(j.lines, line)
	}
}

// CatchUp writes a wait for the time that has passed.
func (j *Journal) CatchUp(now time.Duration) {
	if j != nil && now > j.at {
		j.lines, j.at = append(j.lines, fmt.Sprintf("lab:wait(%q)", now-j.at)), now
	}
}

// Resume follows a line that lets time pass by itself.
func (j *Journal) Resume(now time.Duration) {
	if j != nil {
		j.at = now
	}
}

// Variable is the name that the script has for a peer: its own, if that will do.
func (j *Journal) Variable(p *rig.Peer) string {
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
