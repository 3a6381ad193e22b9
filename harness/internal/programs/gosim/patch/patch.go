// Package patch has the changes to Go's standard library that make a program
// take its clock, its chance and its network from the lab. They go to `go build`
// as an overlay, so the user's GOROOT is only read.
package patch

import (
	"embed"
	"encoding/json"
	"fmt"
	"go/version"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/treadlab/treadlab/internal/wholefile"
)

// Tag is the build tag that goes with the overlay.
const Tag = "faketime"

// Releases are those of Go that the patch is tested on.
var Releases = []string{"go1.25", "go1.26", "go1.27"}

//go:embed _guest/*.go
var guest embed.FS

// added says where each file of _guest goes.
var added = map[string]string{
	"runtime.go": "runtime/time_fake.go", "exchange.go": "syscall/sim_exchange_linux.go", "calls.go": "syscall/sim_calls_linux.go", "window.go": "syscall/sim_window_linux.go",
	"mailbox.go": "runtime/sim_mailbox.go", "ahead.go": "syscall/sim_ahead_linux.go",
	"turns.go": "runtime/sim_turns.go", "races.go": "runtime/sim_races.go", "census.go": "syscall/sim_census_linux.go", "files.go": "syscall/sim_files_linux.go",
}

// spinners are the packages that get spin.go.
var spinners = []string{"sync", "sync/atomic", "internal/poll"}

// An edit replaces text that must occur exactly once. At the start of the new text, $ stands for the old. New text that
// starts with a brace takes the place of the next brace that ends a line.
type edit struct{ file, old, text string }

// first puts code at the start of the function whose declaration begins so.
func first(file, declaration, code string) edit {
	return edit{file, "\nfunc " + declaration, "{" + code}
}

// instead has a function do nothing but that.
func instead(file, declaration, code string) edit {
	return first(file, declaration, "if true { "+code+" }")
}

// takeCall gives code that hands a system call to the first function that owns it. Each owner follows its test.
func takeCall(arguments string, owners ...string) (code string) {
	for pair := range slices.Chunk(owners, 2) {
		code += fmt.Sprintf("if %s(trap, a1) { return %s(trap, %s) }; ", pair[0], pair[1], arguments)
	}
	return code
}

var edits = []edit{
	// There is one thread, and nothing acts by the wall clock.
	{"runtime/proc.go", `const haveSysmon = GOARCH != "wasm"`, `const haveSysmon = false`},
	instead("runtime/proc.go", "LockOSThread(", "return"),
	instead("runtime/proc.go", "lockOSThread(", "return"),
	instead("runtime/proc.go", "unlockOSThread(", "return"),
	instead("runtime/debug.go", "GOMAXPROCS(", "return 1"),
	instead("runtime/debug.go", "SetDefaultGOMAXPROCS(", "return"),
	instead("runtime/mgcscavenge.go", "(s *scavengerState) wake(", "return"),
	{"runtime/sigqueue.go", "notetsleepg(&sig.note, -1)", "simAwaitSignal()"},
	{"runtime/sigqueue.go", "\tsigenable(s)\n", "\n"},
	{"runtime/sigqueue.go", "\tsigdisable(s)\n", "\n"},
	{"runtime/sigqueue.go", "\tsigignore(s)\n", "\n"},
	instead("syscall/exec_unix.go", "forkExec(", `return 0, simRefuse("start the child process " + argv0)`),
	instead("syscall/exec_unix.go", "Exec(", `return simRefuse("turn into the program " + argv0)`),
	first("os/proc.go", "Exit(", "if code != 0 { syscall.SimExiting() }"),

	// Time moves when the program is at rest, or polls.
	{"runtime/proc.go", ":= beforeIdle(now, pollUntil)", ":= simIdle(pollUntil), false"},
	first("runtime/time.go", "time_runtimeNow(", "simReadClock()"),
	first("runtime/time.go", "time_runtimeNano(", "simReadClock()"),
	first("runtime/proc.go", "Gosched(", "simPoll()"),
	first("runtime/chan.go", "selectnbsend(", "simPoll()"),
	first("runtime/chan.go", "selectnbrecv(", "simPoll()"),
	first("runtime/select.go", "selectgo(", "if block { simSpin(10) } else { simPoll() }"),
	first("runtime/chan.go", "chanrecv(", "if block && c != nil && c.closed != 0 { simSpin(10) }"),
	first("runtime/time.go", "timeSleep(", "if ns <= 0 { simPoll() }"),
	first("runtime/netpoll.go", "poll_runtime_pollReset(", "if netpollcheckerr(pd, int32(mode)) != pollNoError { simPoll() }"),
	first("internal/poll/fd.go", "errClosing(", "simSpin(250)"),
	first("internal/poll/fd_posix.go", "(fd *FD) eofError(", "if n == 0 { simSpin(250) }"),
	first("syscall/syscall_unix.go", "errnoErr(", "if e != 0 && e != EAGAIN { runtime.SimFailed() }"),
	first("sync/mutex.go", "(m *Mutex) Lock(", "simSpin(1)"),
	first("sync/mutex.go", "(m *Mutex) TryLock(", "simSpin(1)"),
	first("sync/rwmutex.go", "(rw *RWMutex) RLock(", "simSpin(1)"),
	first("sync/atomic/value.go", "(v *Value) Load(", "simSpin(1)"),
	{"sync/atomic/type.go", "func (x *Bool) Load() bool {", "$ simSpin(1);"},
	{"sync/atomic/type.go", "func (x *Int32) Load() int32 {", "$ simSpin(1);"},
	{"sync/atomic/type.go", "func (x *Int64) Load() int64 {", "$ simSpin(1);"},
	{"sync/atomic/type.go", "func (x *Uint32) Load() uint32 {", "$ simSpin(1);"},

	// All chance comes from the lab's seed.
	first("runtime/rand.go", "randinit(", "simStart()"),
	instead("runtime/rand.go", "rand(", "return simNext(&simOrder)"),
	{"runtime/proc.go", "if !haveSysmon && next {", "if next && !simRunsNext() {"},
	{"runtime/select.go", "cheaprandn(uint32(norder + 1))", "randn(uint32(norder + 1))"},
	{"math/rand/rand.go", "runtime_rand runtime.rand", "runtime_rand runtime.simRoll"},
	{"math/rand/v2/rand.go", "runtime_rand runtime.rand", "runtime_rand runtime.simRoll"},

	// Some system calls do not reach Linux.
	first("syscall/syscall_linux.go", "Syscall(", takeCall("a1, a2, a3, 0, 0, 0", "simOwnsFile", "simFileCall", "simOwns", "simCall")),
	first("syscall/syscall_linux.go", "RawSyscall(", takeCall("a1, a2, a3, 0, 0, 0", "simOwnsFile", "simFileCall")),
	first("syscall/syscall_linux.go", "Syscall6(", takeCall("a1, a2, a3, a4, a5, a6", "simOwnsFile", "simFileCall", "simOwns", "simCall")),
	first("syscall/syscall_linux.go", "RawSyscall6(", takeCall("a1, a2, a3, a4, a5, a6", "simOwns", "simCall")),
	{"syscall/asm_linux_amd64.s", "TEXT ·gettimeofday(SB),NOSPLIT,$0-16\n", "TEXT ·gettimeofday(SB),NOSPLIT|NOFRAME,$0-16; JMP ·simGettimeofday(SB)\n"},

	// The machine does not show through.
	instead("syscall/zsyscall_linux_"+runtime.GOARCH+".go", "Getpid(", "return runtime.SimPID()"),
	{"syscall/zsyscall_linux_" + runtime.GOARCH + ".go", `import "unsafe"`, `import ("runtime"; "unsafe")`},
	instead("syscall/zsyscall_linux_"+runtime.GOARCH+".go", "Getppid(", "return 1"),
	instead("os/sys_linux.go", "hostname(", `return Getenv("TREADLAB_PEER"), nil`),
	instead("os/executable_procfs.go", "executable(", "return runtime.SimExecutable(), nil"),
	instead("runtime/traceback.go", "printArgs(", `print("..."); return`), // some are whatever a register held
}

func (e edit) withOld() string {
	if rest, keeps := strings.CutPrefix(e.text, "$"); keeps {
		return e.old + rest
	}
	return e.text
}

// apply keeps every line where it was, so that a panic's trace fits the user's sources.
func (e edit) apply(source string) (string, bool) {
	if strings.Count(source, e.old) != 1 {
		return source, false
	}
	if !strings.HasPrefix(e.text, "{") {
		return strings.Replace(source, e.old, e.withOld(), 1), true
	}
	at := strings.Index(source, e.old)
	return source[:at] + strings.Replace(source[at:], "{\n", e.text+";\n", 1), true
}

// Write makes in dir the overlay for a GOROOT with that version of Go, and gives its path.
func Write(dir, goroot, goVersion string) (string, error) {
	wayOut := fmt.Sprintf("Install one of %s, or name one in GOTOOLCHAIN (as in GOTOOLCHAIN=%s.0), or get a newer treadlab", strings.Join(Releases, ", "), Releases[len(Releases)-1])
	if !slices.Contains(Releases, version.Lang(goVersion)) {
		return "", fmt.Errorf("this treadlab cannot put programs built with %s in virtual time. %s", goVersion, wayOut)
	}
	files := map[string]string{}
	for _, places := range []map[string]string{added, socketFiles, faultFiles} {
		for name, place := range places {
			data, _ := guest.ReadFile("_guest/" + name) // it is embedded
			files[place] = string(data)
		}
	}
	spin, _ := guest.ReadFile("_guest/spin.go") // it is embedded
	for _, pkg := range spinners {
		files[pkg+"/sim_spin.go"] = strings.Replace(string(spin), "package guest", "package "+filepath.Base(pkg), 1)
	}
	for _, e := range slices.Concat(edits, raceEdits, socketEdits, holdEdits) {
		if files[e.file] == "" {
			data, err := os.ReadFile(filepath.Join(goroot, "src", e.file))
			if err != nil {
				return "", fmt.Errorf("cannot read the sources of %s: %w. %s", goVersion, err, wayOut)
			}
			files[e.file] = string(data)
		}
		var fits bool
		if files[e.file], fits = e.apply(files[e.file]); !fits {
			return "", fmt.Errorf("the patch for virtual time does not fit this %s: %s lacks the one %q. %s", goVersion, e.file, strings.TrimSpace(e.old), wayOut)
		}
	}
	// Each patch has its own folder, since two versions of treadlab may build at once.
	dir = filepath.Join(dir, fmt.Sprintf("%016x", xxhash.Sum64(fmt.Append(nil, goroot, files))))
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	replace := map[string]string{}
	for place, text := range files {
		path := filepath.Join(dir, strings.ReplaceAll(place, "/", "_"))
		replace[filepath.Join(goroot, "src", place)] = path
		if err := wholefile.WriteIfChanged(path, []byte(text)); err != nil {
			return "", err
		}
	}
	data, _ := json.Marshal(struct{ Replace map[string]string }{replace}) // it has only strings
	path := filepath.Join(dir, "overlay.json")
	return path, wholefile.WriteIfChanged(path, data)
}
