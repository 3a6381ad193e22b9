package identity

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"

	"github.com/treadlab/treadlab/internal/wholefile"
)

// maxLeases is far more processes than one player runs at once.
const maxLeases = 256

// A Player is who asks for an identity without naming its file. Each has numbered
// identities of their own, one for each process that runs at the same time.
type Player struct {
	// Dir is the folder of everyone's identities, or is empty for a user who has no home.
	Dir string
	// Command is play or serve, and Name what --name gave, if anything.
	Command, Name string
	// Args tell apart the processes of one player, so that each gets its own identity back.
	Args []string
}

// A Lease is an identity file that no other process takes while this one lives.
type Lease struct {
	Path string

	lock *flock.Flock
	// A note beside the file has a hash of the Args that had it last, and whether that process ended well.
	notePath, note string
}

const noteVersion, noteUnended = "treadlab-lease-v1", " unended"

// Lease takes a free identity. It prefers one that a crash of the same command
// left, then any that the same command had, and then the lowest.
func (p Player) Lease() (*Lease, error) {
	if p.Dir == "" {
		return nil, errors.New("this user has no folder for settings")
	}
	if err := os.MkdirAll(p.Dir, 0o700); err != nil {
		return nil, err
	}
	stem := p.Command
	if p.Name != "" { // hashed, since it may hold any character
		stem += "-" + digest(p.Name)
	}
	note := noteVersion + " " + digest(p.Args...)
	for _, wanted := range []string{note + noteUnended, note, ""} {
		for n := 1; n <= maxLeases; n++ {
			base := filepath.Join(p.Dir, fmt.Sprint(stem, "-", n))
			l := &Lease{base + ".id", flock.New(base + ".lock"), base + ".last", note}
			// A note that does not read only loses its say.
			if last, _ := os.ReadFile(l.notePath); wanted != "" && strings.TrimSpace(string(last)) != wanted {
				continue
			}
			if taken, err := l.take(); err != nil {
				return nil, err
			} else if taken {
				return l, nil
			}
		}
	}
	return nil, fmt.Errorf("all %d identities in %s are in use", maxLeases, p.Dir)
}

func digest(words ...string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", words))
	return fmt.Sprintf("%x", sum[:6])
}

func (l *Lease) take() (bool, error) {
	if free, err := l.lock.TryLock(); !free {
		return false, err
	}
	if err := wholefile.Write(l.notePath, []byte(l.note+noteUnended+"\n")); err != nil {
		return false, errors.Join(err, l.lock.Close())
	}
	return true, nil
}

// Close frees the identity. So does any end of the process.
func (l *Lease) Close() error {
	return errors.Join(wholefile.Write(l.notePath, []byte(l.note+"\n")), l.lock.Close())
}
