//go:build linux && amd64

package traced

import (
	"bytes"
	"debug/elf"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"sort"
	"strings"
	"sync"
	"time"

	"golang.org/x/arch/x86/x86asm"
	"golang.org/x/sys/unix"

	"github.com/treadlab/treadlab/harness/internal/programs/gobuild"
	"github.com/treadlab/treadlab/internal/wholefile"
)

func (t *thread) fillWithChance(into spans) result {
	data := make([]byte, min(max(into.size(), 0), maxTransfer))
	_, _ = t.dice.Read(data) // it never fails
	t.scatter(into, data)
	return result(len(data))
}

// The CPU gives random numbers by RDRAND and RDSEED, which C++'s random_device uses. Linux cannot stop a thread at
// those. So, as code is mapped, the lab finds them and makes them illegal, by changing their second byte.
const askChance, trapChance = "\x0f\xc7", "\x0f\x04"

// A binary is what the lab knows of a file of code.
type binaryFile struct {
	// Chances are the offsets of those instructions, and Entry is that of a program's start.
	Chances []uint64
	Entry   uint64
}

// binaries has each file that has been searched, by its inode, size and date.
var binaries sync.Map

func (t *thread) mapCode() result {
	r := t.finish()
	if d := t.descriptor(t.arg(4)); d != nil && !r.failed() {
		for _, offset := range binaryOf(d.fd).Chances {
			if within := offset - t.args[5]; within < t.args[1] {
				t.patch(address(r)+within, trapChance)
			}
		}
	}
	return r
}

// trapChanceInProgram is for the code that execve has mapped, which starts at an address.
func (t *thread) trapChanceInProgram(entry address) {
	if fd, err := unix.Open(fmt.Sprint("/proc/", t.pid, "/exe"), unix.O_RDONLY|unix.O_CLOEXEC, 0); err == nil {
		b := binaryOf(fd)
		for _, offset := range b.Chances {
			if at := entry - b.Entry + offset; string(t.peek(at, len(askChance))) == askChance {
				t.patch(at, trapChance)
			}
		}
		_ = unix.Close(fd)
	}
}

func binaryOf(fd int) (b binaryFile) {
	var info unix.Stat_t
	_ = unix.Fstat(fd, &info) // it is open
	key := [4]uint64{info.Dev, info.Ino, uint64(info.Size), uint64(info.Ctim.Nano())}
	if known, ok := binaries.Load(key); ok {
		return known.(binaryFile)
	}
	defer func() { binaries.Store(key, b) }()
	// What a large file has is kept between runs, unless it is new, as a run's own copies are. The edition must change with the search.
	const large, edition = 8 << 20, 1
	path, settled := "", realNow()-int64(10*time.Minute)
	if info.Size >= large && info.Ctim.Nano() < settled {
		path, _ = gobuild.Cached("chances", "found.json", fmt.Sprint(edition, key)) // a cache that fails costs only time
		if kept, err := os.ReadFile(path); err == nil && json.Unmarshal(kept, &b) == nil {
			return b
		}
	}
	data, err := unix.Mmap(fd, 0, int(info.Size), unix.PROT_READ, unix.MAP_PRIVATE)
	if err != nil {
		return binaryFile{}
	}
	defer unix.Munmap(data) //nolint:errcheck // it is mapped
	if b = searchBinary(data); path != "" {
		found, _ := json.Marshal(b) // it has only numbers
		_ = wholefile.Write(path, found)
	}
	return b
}

func searchBinary(data []byte) (b binaryFile) {
	file, err := elf.NewFile(bytes.NewReader(data))
	if err != nil { // as for the code that a compiler has made in memory
		return b
	}
	for _, segment := range file.Progs {
		if segment.Type != elf.PT_LOAD || segment.Flags&elf.PF_X == 0 || segment.Off > uint64(len(data)) || segment.Filesz > uint64(len(data))-segment.Off {
			continue
		}
		if within := file.Entry - segment.Vaddr; within < segment.Filesz {
			b.Entry = segment.Off + within
		}
		code := data[segment.Off:][:segment.Filesz]
		for at := skipToChance(code, 0); at+2 < len(code); at = skipToChance(code, at+1) {
			if string(code[at:at+2]) != askChance || code[at+2] < 0xf0 {
				continue
			}
			if start := functionAt(file, data, segment.Vaddr+uint64(at)) - segment.Vaddr; start <= uint64(at) && leadsToChance(code[start:], at-int(start)) {
				b.Chances = append(b.Chances, segment.Off+uint64(at))
			}
		}
	}
	return b
}

// skipToChance passes over code that lacks askChance, eight places at a time. Each of its bytes is common, which makes bytes.Index slow.
func skipToChance(code []byte, at int) int {
	const ones, tops = 0x0101010101010101, 0x8080808080808080
	first, second := uint64(askChance[0])*ones, uint64(askChance[1])*ones
	rest := code[at:]
	for ; len(rest) > 8; rest = rest[8:] {
		if differ := (le.Uint64(rest) ^ first) | (le.Uint64(rest[1:]) ^ second); (differ-ones)&^differ&tops != 0 { // a byte of it is zero
			break
		}
	}
	return len(code) - len(rest)
}

// functionAt gives the start of the function at an address, from the table that exceptions are unwound by.
func functionAt(file *elf.File, data []byte, at uint64) (start uint64) {
	const usualEncoding = "\x01\x1b\x03\x3b"
	for _, segment := range file.Progs {
		if segment.Type != elf.PT_GNU_EH_FRAME || segment.Off > uint64(len(data)) {
			continue
		}
		table := data[segment.Off:]
		if len(table) < 12 || string(table[:4]) != usualEncoding {
			continue
		}
		field := func(i int) uint64 { return uint64(int32(le.Uint32(table[12+4*i:]))) } // each function has two: its start, and its description
		i := sort.Search(min(int(le.Uint32(table[8:])), (len(table)-12)/8), func(i int) bool { return segment.Vaddr+field(2*i) > at }) - 1
		if i < 0 {
			continue
		}
		start, sizeAt := segment.Vaddr+field(2*i), segment.Off+field(2*i+1)+12
		if sizeAt < uint64(len(data)-4) && at-start < uint64(le.Uint32(data[sizeAt:])) {
			return start
		}
	}
	return math.MaxUint64
}

// leadsToChance reports whether a function has one of those instructions at an offset, and not just the same bytes within others.
func leadsToChance(code []byte, offset int) bool {
	const endBranch = "\xf3\x0f\x1e\xfa"
	for at := 0; ; {
		instruction, err := x86asm.Decode(code[at:], 64)
		switch {
		case strings.Trim(string(code[at:min(offset, at+3)]), "\x66\x41\x48\x49") == "" && offset-at < 3: // only its prefixes are left
			return true
		case bytes.HasPrefix(code[at:], []byte(endBranch)):
			at += len(endBranch)
		case bytes.HasPrefix(bytes.TrimLeft(code[at:at+min(4, len(code)-at)], "\x66\x41\x48\x49"), []byte(askChance)) && (err != nil || instruction.Op == 0):
			at += bytes.Index(code[at:], []byte(askChance)) + 3
		default:
			at += max(instruction.Len, 1)
		}
		if at > offset {
			return false
		}
	}
}

// readChance does RDRAND or RDSEED for a thread that has been stopped at one.
func (t *thread) readChance() bool {
	r := t.registers()
	code := t.peek(r.Rip, 5)
	at := bytes.Index(code, []byte(trapChance))
	if at < 0 || at > 2 {
		return false
	}
	value, index, kept := uint64(uint32(t.dice.Uint64())), code[at+2]&7, uint64(0)
	for _, prefix := range code[:at] {
		if prefix == 0x66 {
			kept = ^uint64(0xffff)
		} else if index |= prefix & 1 << 3; prefix&8 != 0 {
			value = t.dice.Uint64()
		}
	}
	register := []*uint64{&r.Rax, &r.Rcx, &r.Rdx, &r.Rbx, &r.Rsp, &r.Rbp, &r.Rsi, &r.Rdi, &r.R8, &r.R9, &r.R10, &r.R11, &r.R12, &r.R13, &r.R14, &r.R15}[index]
	const arithmeticFlags, carry = 0x8d5, 1
	*register, r.Rip, r.Eflags = *register&kept|value&^kept, r.Rip+uint64(at)+3, r.Eflags&^arithmeticFlags|carry
	t.setRegisters(r)
	return true
}
