//go:build linux

package gosim

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/treadlab/treadlab/harness/internal/programs/driver"
	"github.com/treadlab/treadlab/harness/internal/programs/virtual"
)

// raceMemory is how many times its usual memory a program with the race detector may have.
const raceMemory = 4

// A raceLog is the file of the race detector's reports. They bypass the patch, and are no part of the program's output.
type raceLog struct {
	folder *os.File // or nil
	file   *os.File // nil until the first look
}

// open has a command write its reports beside the peer's folder. It names that by a descriptor, so that its environment is the same in every run.
func (r *raceLog) open(cmd *exec.Cmd) error {
	path := cmd.Dir + "-races"
	err := os.MkdirAll(path, 0o700)
	if err == nil {
		r.folder, err = os.Open(path)
	}
	if err == nil {
		cmd.Env = append(cmd.Env, fmt.Sprintf("GORACE=%s log_path=/proc/self/fd/%d/log", driver.RaceOptions, 3+len(cmd.ExtraFiles)))
		cmd.ExtraFiles = append(cmd.ExtraFiles, r.folder)
	}
	return err
}

func (r *raceLog) close() {
	if r.folder != nil {
		_ = r.file.Close()
		_ = os.RemoveAll(r.folder.Name()) // the end of the run tries again
	}
}

// lookForRaces is called when the program is at rest, or has ended.
func (p *Process) lookForRaces() {
	r := &p.races
	if p.Raced == nil {
		return
	}
	if r.file == nil {
		var err error
		if r.file, err = os.OpenFile(filepath.Join(r.folder.Name(), fmt.Sprint("log.", p.pid)), os.O_RDONLY|os.O_CREATE, 0o600); err != nil {
			p.Owner.Warn("the reports of its race detector cannot be read: " + err.Error())
			return
		}
		if !p.ended { // the detector has reserved far more than the limit by now
			limitMemory(p.pid, uint64(virtual.Allocated(p.pid))+raceMemory*maxMemory)
		}
	}
	var first [1]byte
	if n, _ := unix.Read(int(r.file.Fd()), first[:]); n > 0 {
		rest, _ := io.ReadAll(r.file) // a file that has just been read does not fail
		p.Raced(string(slices.Concat(first[:], rest)))
	}
}
