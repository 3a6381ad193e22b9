//go:build linux && amd64

package traced

import (
	"debug/elf"
	"os"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/treadlab/treadlab/harness/internal/programs/virtual"
)

// Programs read the clock through the vDSO, a small library that Linux puts in each process. The lab
// maps its own in that place, from a file that it shares with the whole machine. So a look at the clock needs no stop.

const (
	clockPath = "/run/lab/clock"
	// The file has an ELF header and tables, then each function, the shortcut and its detours, and then the clockPage.
	codeAt, codeSize, shortcutAt, detoursAt = 0x400, 0x100, 0x700, 0xa80
	clockPageAt                             = pageSize - int32(unsafe.Sizeof(clockPage{}))
	// lookTakes is the virtual time of a look at the clock, so that no two are equal.
	lookTakes = 40 //nolint:unused // the assembly has it

	wallClocks      = 1<<unix.CLOCK_REALTIME | 1<<unix.CLOCK_REALTIME_COARSE | 1<<unix.CLOCK_REALTIME_ALARM | 1<<unix.CLOCK_TAI
	monotonicClocks = 1<<unix.CLOCK_MONOTONIC | 1<<unix.CLOCK_MONOTONIC_RAW | 1<<unix.CLOCK_MONOTONIC_COARSE | 1<<unix.CLOCK_BOOTTIME | 1<<unix.CLOCK_BOOTTIME_ALARM
)

type clockPage struct {
	now, toWall instant
	// patience is that of the thread that runs.
	patience int64
	shortcuts
}

//nolint:unused // vdsoCode gives their addresses
func clockGettime()

//nolint:unused // as above
func gettimeofday()

//nolint:unused // as above
func seconds()

//nolint:unused // as above
func shortcut()

func vdsoCode() (a, b, c *[codeSize]byte, d *[detoursAt - shortcutAt]byte)

// vdso gives the file. It is as long as Linux's own, which cannot be replaced in part.
var vdso = sync.OnceValue(func() []byte {
	const dynamicAt, hashAt, symbolsAt, versionsAt, versionAt, namesAt = 0x100, 0x200, 0x240, 0x2c0, 0x2e0, 0x300
	size := uint64(pageSize)
	for _, m := range mappings("self") {
		if m.path == "[vdso]" {
			size = m.end - m.start
		}
	}
	image, names, symbols := make([]byte, size), "\x00", []elf.Sym64{{}}
	a, b, c, d := vdsoCode()
	copy(image[shortcutAt:], d[:])
	for i, name := range []string{"clock_gettime", "gettimeofday", "time"} {
		at := codeAt + i*codeSize
		copy(image[at:], []*[codeSize]byte{a, b, c}[i][:])
		symbols = append(symbols, elf.Sym64{Name: uint32(len(names)), Info: elf.ST_INFO(elf.STB_GLOBAL, elf.STT_FUNC), Shndx: 1, Value: uint64(at), Size: codeSize})
		names += "__vdso_" + name + "\x00"
	}
	soname := len(names)
	names += "linux-vdso.so.1\x00"
	version := len(names)
	names += "LINUX_2.6\x00"
	copy(image, bytesOf(elf.Header64{
		Ident: [elf.EI_NIDENT]byte{0x7f, 'E', 'L', 'F', byte(elf.ELFCLASS64), byte(elf.ELFDATA2LSB), 1}, Type: uint16(elf.ET_DYN), Machine: uint16(elf.EM_X86_64),
		Version: 1, Phoff: 64, Ehsize: 64, Phentsize: 56, Phnum: 2, Shentsize: 64,
	}))
	copy(image[64:], bytesOf(
		elf.Prog64{Type: uint32(elf.PT_LOAD), Flags: uint32(elf.PF_R | elf.PF_X), Filesz: pageSize, Memsz: pageSize, Align: pageSize},
		elf.Prog64{Type: uint32(elf.PT_DYNAMIC), Flags: uint32(elf.PF_R), Off: dynamicAt, Vaddr: dynamicAt, Filesz: hashAt - dynamicAt, Memsz: hashAt - dynamicAt, Align: 8},
	))
	copy(image[dynamicAt:], bytesOf(elf.DT_HASH, hashAt, elf.DT_SYMTAB, symbolsAt, elf.DT_STRTAB, namesAt, elf.DT_STRSZ, elf.DynTag(len(names)), elf.DT_SYMENT, elf.Sym64Size,
		elf.DT_SONAME, elf.DynTag(soname), elf.DT_VERSYM, versionsAt, elf.DT_VERDEF, versionAt, elf.DT_VERDEFNUM, 1))
	copy(image[hashAt:], bytesOf[uint32](1, 4, 1, 0, 2, 3, 0)) // one bucket, whose chain has each symbol
	copy(image[symbolsAt:], bytesOf(symbols...))
	copy(image[versionsAt:], bytesOf[uint16](0, 2, 2, 2))
	const hashOfVersion = 0x3ae75f6
	copy(image[versionAt:], bytesOf[uint32](1, 2|1<<16, hashOfVersion, 20, 0, uint32(version), 0)) // the one version, whose index is 2
	copy(image[namesAt:], names)
	return image
})

func (c *clock) openClock(path string, wrong virtual.Clock) error {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // it is in memory
	if _, err := file.Write(vdso()); err != nil {
		return err
	}
	if c.mapped, err = unix.Mmap(int(file.Fd()), 0, pageSize, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED); err != nil {
		return os.NewSyscallError("mmap", err)
	}
	c.Clock, c.page = wrong, (*clockPage)(unsafe.Pointer(&c.mapped[clockPageAt]))
	c.page.toWall, c.detours = instant(wrong.ToWall()), map[detour]int32{}
	return nil
}

func (c *clock) closeClock() {
	if c.mapped != nil {
		c.page = new(*c.page)
		_ = unix.Munmap(c.mapped)
	}
}

// mapClock is for a new program. It gives the address of its vDSO, or 0 if it cannot reach the file, as after chroot.
func (t *thread) mapClock(old address) (at address) {
	t.borrow([]byte(clockPath+"\x00"), func(gate, path address) {
		fd := t.inject(gate, unix.SYS_OPEN, path, unix.O_RDWR)
		for _, flags := range []uint64{unix.MAP_SHARED | unix.MAP_FIXED, unix.MAP_SHARED} { // some kernels seal their own
			if mapped := t.inject(gate, unix.SYS_MMAP, old, uint64(len(vdso())), unix.PROT_READ|unix.PROT_WRITE|unix.PROT_EXEC, flags, uint64(fd), 0); !mapped.failed() {
				at = address(mapped)
				break
			}
		}
		t.inject(gate, unix.SYS_CLOSE, uint64(fd))
	})
	return at
}
