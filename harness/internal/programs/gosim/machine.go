//go:build linux

package gosim

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/treadlab/treadlab/harness/internal/programs/driver"
	"github.com/treadlab/treadlab/harness/internal/rig"
)

// install puts the binary in the peer's folder. Before the first start it dates all that is there an hour before the test.
func (m *machine) install(l driver.Launch) (name string, err error) {
	if name, err = l.Install(m.binary.Path); err != nil || l.Peer.Generation > 0 {
		return name, err
	}
	date := m.program.Date.Add(-time.Hour)
	return name, filepath.WalkDir(l.Home, func(path string, _ fs.DirEntry, err error) error { return cmp.Or(err, os.Chtimes(path, date, date)) })
}

// machineChance is the same for all the processes of a peer.
func machineChance(peer *rig.Peer) uint64 {
	return xxhash.Sum64(fmt.Appendf(nil, "%d %q", peer.Lab.Seed, peer.Name))
}

// clockChance sets a peer's clock on, so that a game which seeds its dice from it has other luck on each peer
// and under each seed. Each seed starts a second after the one before, and peers differ by under half a millisecond.
func clockChance(peer *rig.Peer) time.Duration {
	const starts, spread = 12 * 60 * 60, 400_000
	return time.Duration((peer.Lab.Seed-1)%starts)*time.Second + time.Duration(machineChance(peer)%spread)
}

// seedOf is new for a restart, or it would draw its old ids again. Four of its bytes are the pid.
func seedOf(peer *rig.Peer) [32]byte {
	seed := sha256.Sum256(fmt.Appendf(nil, "%d %q %d", peer.Lab.Seed, peer.Name, peer.Generation))
	le.PutUint32(seed[24:], uint32(1000+machineChance(peer)>>32%30_000)+17*uint32(peer.Generation))
	return seed
}
