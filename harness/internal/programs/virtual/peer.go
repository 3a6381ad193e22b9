//go:build linux

package virtual

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"io/fs"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/treadlab/treadlab/harness/internal/programs/driver"
	"github.com/treadlab/treadlab/harness/internal/programs/kernel"
	"github.com/treadlab/treadlab/harness/internal/programs/manifest"
	"github.com/treadlab/treadlab/harness/internal/rig"
)

// Home is the name that a program has for its folder. It is the same in every run, since a path of
// another length would move all that is in memory.
const Home = "/treadlab"

// DateFiles dates all that is in a peer's folder an hour before the test, if this is its first start.
func DateFiles(l driver.Launch, p *manifest.Program) error {
	if l.Peer.Generation > 0 {
		return nil
	}
	date := p.Date.Add(-time.Hour)
	return filepath.WalkDir(l.Home, func(path string, _ fs.DirEntry, err error) error { return cmp.Or(err, os.Chtimes(path, date, date)) })
}

// newKernel takes over a peer's host.
func newKernel(l driver.Launch) *kernel.Kernel {
	seed := SeedOf(l.Peer)
	return kernel.New(l.Peer.Lab.Network.Sim(), l.Peer.Host, binary.LittleEndian.Uint64(seed[8:]), l.Owner.Warn)
}

// Resolve gives the address of a peer's name, or zero. It warns of any other name.
func Resolve(name string, lookup func(string) netip.Addr, warn func(string)) netip.Addr {
	addr, name := lookup(name), strings.TrimSuffix(name, ".")
	if !addr.IsValid() && strings.EqualFold(name, "localhost") {
		return netip.AddrFrom4([4]byte{127, 0, 0, 1})
	} else if !addr.IsValid() {
		warn(fmt.Sprintf("it looked up %.100q, which is the name of no peer", name))
	}
	return addr
}

// machineChance is the same for all the processes of a peer.
func machineChance(peer *rig.Peer) uint64 {
	return xxhash.Sum64(fmt.Appendf(nil, "%d %q", peer.Lab.Seed, peer.Name))
}

// clockOf sets a peer's clock on, so that a game which seeds its dice from it has other luck on each peer
// and under each seed. Each seed starts a second after the one before, and peers differ by under half a millisecond.
func clockOf(l driver.Launch, p *manifest.Program) Clock {
	const starts, spread = 12 * 60 * 60, 400_000
	l.Clock.Offset += p.Date.Sub(manifest.FirstDate) + time.Duration((l.Peer.Lab.Seed-1)%starts)*time.Second + time.Duration(machineChance(l.Peer)%spread)
	return Clock{reading: uptime, drift: rig.Drift(l.Clock.Drift), toWall: epoch - uptime + int64(l.Clock.Offset)}
}

// A Seed is all the luck of one process.
type Seed [32]byte

// SeedOf is new for a restart, or it would draw its old ids again.
func SeedOf(peer *rig.Peer) Seed {
	seed := sha256.Sum256(fmt.Appendf(nil, "%d %q %d", peer.Lab.Seed, peer.Name, peer.Generation))
	binary.LittleEndian.PutUint32(seed[24:], uint32(1000+machineChance(peer)>>32%30_000)+17*uint32(peer.Generation))
	return seed
}

// PID is the process's id.
func (s Seed) PID() int { return int(binary.LittleEndian.Uint32(s[24:])) }
