//go:build linux && amd64

package traced

import (
	"debug/elf"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/treadlab/treadlab/harness/internal/programs/driver"
	"github.com/treadlab/treadlab/harness/internal/programs/virtual"
)

// own lists the program's processes.
func (l *life) own() (processes []*process) {
	for _, p := range l.m.processes {
		if !l.isOver && !p.isDisplay && p != l.m.init.process {
			processes = append(processes, p)
		}
	}
	return processes
}

// Usage implements driver.Meter.
func (l *life) Usage() (u driver.Usage) {
	for _, p := range l.own() {
		virtual.AddUsage(&u, p.pid)
		u.Threads += len(p.members)
	}
	return u
}

// Trace implements driver.Inventory. The tracer sees no allocations.
func (*life) Trace(bool) {}

// Holdings implements driver.Inventory.
func (l *life) Holdings() (driver.Holdings, error) {
	h := driver.Holdings{}
	for _, p := range l.own() {
		if p != l.first {
			h.Add(driver.Child, "named "+p.name, 1, "")
		}
		h.Add(driver.MappedBytes, "in "+p.name, virtual.Allocated(p.pid), "")
		for _, t := range slices.Backward(p.members) { // the newest is likeliest to have leaked
			origin, detail := driver.Origin{Resource: driver.Thread, From: t.origin()}, ""
			if _, known := h[origin]; !known && t.tid != p.pid {
				detail = "\n  One of them waits in " + t.calls()
			}
			if t.tid != p.pid {
				h.Add(driver.Thread, origin.From, 1, detail)
			}
		}
		for path, target := range virtual.OpenFiles(p.pid) {
			var info unix.Stat_t
			origin := virtual.OriginOfFile(target)
			if unix.Stat(path, &info) == nil && l.m.standIns[inodeOf(&info)] != nil {
				origin = virtual.OriginOfSocket(l.m.standIns[inodeOf(&info)].model)
			}
			h.Add(driver.Descriptor, origin+" in "+p.name, 1, "")
		}
	}
	for _, pid := range l.m.zombies {
		if isUnwaited(pid, l.own()) {
			h.Add(driver.Child, "that have ended, and that nobody has waited for", 1, "")
		}
	}
	return h, nil
}

// isUnwaited reports whether a process is a zombie with one of some others as its parent.
func isUnwaited(pid int, parents []*process) bool {
	status, _ := os.ReadFile(fmt.Sprint("/proc/", pid, "/status")) // it fails once it has been waited for
	for _, p := range parents {
		if strings.Contains(string(status), "\nState:\tZ") && strings.Contains(string(status), fmt.Sprintf("\nPPid:\t%d\n", p.pid)) {
			return true
		}
	}
	return false
}

func (t *thread) origin() string {
	text, _ := os.ReadFile(fmt.Sprint("/proc/", t.pid, "/task/", t.tid, "/comm")) // the thread is at a stop
	if name := strings.TrimSpace(string(text)); name != t.name {
		return fmt.Sprintf("named %q in %s", virtual.Unnumbered(name), t.name)
	}
	return "in " + t.name
}

// calls names where the thread is, and the functions of its program's own file whose addresses are on its stack.
func (t *thread) calls() string {
	const most = 4
	program, _ := os.Readlink(fmt.Sprint("/proc/", t.pid, "/exe")) // the thread is at a stop
	own := slices.DeleteFunc(mappings(strconv.Itoa(t.pid)), func(m mapping) bool { return m.path != program })
	stack := make([]byte, 2*pageSize)
	size, _ := unix.ProcessVMReadv(t.tid, []unix.Iovec{{Base: &stack[0], Len: uint64(len(stack))}}, []unix.RemoteIovec{place(t.registers().Rsp, len(stack))}, 0)
	symbols := functionsOf(t.path(program))
	var names []string
	for word := range slices.Chunk(stack[:max(size, 0)&^7], 8) {
		for _, m := range own {
			if at := le.Uint64(word); at >= m.start && at < m.end && len(names) < most {
				if name := symbols(at - m.start + m.offset); name != "" && !slices.Contains(names, name) {
					names = append(names, name)
				}
			}
		}
	}
	if names == nil {
		return t.where()
	}
	return t.where() + ", and its stack leads to " + strings.Join(names, ", ")
}

// functionsOf reads a file's symbols once, for many offsets. Each gives its function, or "".
func functionsOf(path string) func(offset uint64) string {
	file, err := elf.Open(path)
	if err != nil {
		return func(uint64) string { return "" }
	}
	defer file.Close() //nolint:errcheck // it is only read

	symbols, _ := file.Symbols() // a file may lack either table
	exported, _ := file.DynamicSymbols()
	symbols = append(symbols, exported...)
	return func(offset uint64) string {
		for _, segment := range file.Progs {
			if segment.Type != elf.PT_LOAD || segment.Flags&elf.PF_X == 0 || offset-segment.Off >= segment.Filesz {
				continue
			}
			if i := slices.IndexFunc(symbols, func(s elf.Symbol) bool { return offset-segment.Off+segment.Vaddr-s.Value < s.Size }); i >= 0 {
				return symbols[i].Name
			}
		}
		return ""
	}
}
