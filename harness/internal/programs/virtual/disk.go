//go:build linux

package virtual

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/treadlab/treadlab/harness/internal/rig"
)

// A FileOp is something that a program is about to do in its folder. The patch of Go has the same numbers.
type FileOp int

// The kinds of FileOp.
const (
	Write FileOp = iota
	// Sync is also a write that returns only once it is on the disk.
	Sync
	SyncAll
	// Reshape makes, resizes, renames or removes a file.
	Reshape
)

func (op FileOp) String() string {
	return [...]string{"a write to a file", "a sync of a file", "a sync of all files", "a file is made, resized, renamed or removed"}[op]
}

const (
	// writeBackAfter is when Linux writes a file to the disk unasked.
	writeBackAfter = 30 * time.Second
	sectorSize     = 512
)

// A Disk follows what a peer's folder would keep through a power cut. That is every change of names and every
// overwrite, as if the journal had just been written. Only the end of a file that has grown since its last sync is at risk.
type Disk struct {
	home string
	peer *rig.Peer
	// unsynced is by inode. An entry may outlive its file, which puts nothing at risk that was synced.
	unsynced map[uint64]growth
	dice     *rand.Rand

	trap      rig.Trap
	trapUntil time.Duration
	spring    func(before string) // nil if there is no trap
}

// A growth is a file's size before the first of its writes that may be lost, and the time of that write.
type growth struct {
	from  int64
	since time.Duration
}

func newDisk(home string, peer *rig.Peer) *Disk {
	return &Disk{home: home, peer: peer, unsynced: map[uint64]growth{}, dice: rand.New(rand.NewPCG(machineChance(peer), 1))}
}

func (d *Disk) setTrap(t rig.Trap, spring func(before string)) {
	d.trap, d.trapUntil, d.spring = t, d.peer.Lab.Now()+t.Within, spring
}

// HasTrap reports whether Before must hear of every operation, and before it is done. Otherwise
// it may hear later in the turn, and needs neither a Reshape nor any but the first of a run of writes to one file.
func (d *Disk) HasTrap() bool {
	return d.spring != nil && (d.trap.Within == 0 || d.peer.Lab.Now() < d.trapUntil)
}

// Before takes an operation, with its file's inode and size if it is a Write or a Sync. It may kill the process.
func (d *Disk) Before(op FileOp, inode uint64, size int64) (killed bool) {
	if d.trap.InSave = d.trap.InSave && op != Reshape; d.HasTrap() && !d.trap.InSave {
		if d.trap.Nth--; d.trap.Nth == 0 {
			spring := d.spring
			d.spring = nil
			spring(op.String())
			return true
		}
	}
	switch op {
	case Write:
		if g, ok := d.atRisk(inode); !ok || size <= g.from {
			d.unsynced[inode] = growth{size, d.peer.Lab.Now()}
		}
	case Sync:
		delete(d.unsynced, inode)
	case SyncAll:
		clear(d.unsynced)
	case Reshape:
	}
	return false
}

func (d *Disk) atRisk(inode uint64) (growth, bool) {
	g, ok := d.unsynced[inode]
	return g, ok && d.peer.Lab.Now()-g.since < writeBackAfter
}

// loseUnsynced leaves each file that is at risk with none, some or all of what it has gained.
func (d *Disk) loseUnsynced() (lost []string, err error) {
	defer clear(d.unsynced)
	err = filepath.WalkDir(d.home, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return nil //nolint:nilerr // a folder that the program has closed to itself loses nothing
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		g, ok := d.atRisk(info.Sys().(*syscall.Stat_t).Ino)
		if !ok || info.Size() <= g.from {
			return nil
		}
		size := [...]int64{g.from, g.from, max(g.from, (g.from+d.dice.Int64N(info.Size()-g.from))&^(sectorSize-1)), info.Size()}[d.dice.IntN(4)]
		if size == info.Size() {
			return nil
		}
		lost = append(lost, fmt.Sprintf("%q keeps %d of its %d bytes, since the rest was not synced", path[len(d.home)+1:], size, info.Size()))
		return errors.Join(os.Chmod(path, 0o600), os.Truncate(path, size), os.Chmod(path, info.Mode()), os.Chtimes(path, time.Time{}, info.ModTime()))
	})
	return lost, err
}
