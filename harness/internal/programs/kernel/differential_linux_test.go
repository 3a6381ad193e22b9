package kernel_test

import (
	"flag"
	"fmt"
	"net/netip"
	"os"
	"os/exec"
	"syscall"
	"testing"
	"time"

	"github.com/treadlab/treadlab/harness/internal/labtest"
	"github.com/treadlab/treadlab/harness/internal/programs/gobuild"
	"github.com/treadlab/treadlab/harness/internal/programs/gosim"
	"github.com/treadlab/treadlab/harness/internal/programs/kernel"
	"github.com/treadlab/treadlab/harness/internal/programs/manifest"
	"github.com/treadlab/treadlab/netsim"
)

var (
	sequences = flag.Int("sequences", 1000, "how many sequences of calls to compare with Linux")
	firstSeed = flag.Int("first", 0, "the seed of the first sequence")
)

// For a long run: go test ./harness/internal/programs/kernel -run AgreeWithLinux -v -timeout 1h -sequences 100000
func TestSequencesOfCallsAgreeWithLinux(t *testing.T) {
	t.Parallel()
	labtest.NeedNamespaces(t)
	build := func(clock gobuild.Clock) string {
		binary, err := gobuild.Build(t.Context(), &manifest.Program{Name: "calls", Dir: must(os.Getwd()), Go: "./testdata/calls"}, clock, t.TempDir(), func(string) {})
		return must(binary, err).Path
	}
	virtual, plain := build(gobuild.Virtual), build(gobuild.Real)
	const batch = 2500 // for which there are ports enough
	for first, end := *firstSeed, *firstSeed+*sequences; first < end; first += batch {
		t.Run(fmt.Sprint(first), func(t *testing.T) {
			t.Parallel()
			args := []string{fmt.Sprint(first), fmt.Sprint(min(batch, end-first)), t.TempDir()}
			playVirtual(t, virtual, args)
			compareWithLinux(t, plain, args)
		})
	}
}

func compareWithLinux(t *testing.T, binary string, args []string) {
	linux := exec.CommandContext(t.Context(), binary, append([]string{"linux"}, args...)...)
	linux.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNET,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}}, GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	out, err := linux.CombinedOutput()
	if t.Logf("%s", out); err != nil {
		t.Error(err)
	}
}

func playVirtual(t *testing.T, binary string, args []string) {
	network := netsim.New(1)
	defer network.Close() //nolint:errcheck // it has no capture
	owner := &owner{T: t}
	for i := range 3 {
		host := must(network.AddHost(netsim.HostConfig{Name: fmt.Sprint(i), LAN: "shared"}))
		process := must(gosim.Start(t.Context(), gosim.Config{
			Owner: owner, Network: network, Lookup: func(string) netip.Addr { return netip.Addr{} }, Seed: [32]byte{byte(i)},
			Kernel: kernel.New(network, host, uint64(i)*9000, owner.Warn),
			Binary: binary, Dir: t.TempDir(), Args: append(append([]string{"calls", "virtual"}, args...), host.Name()),
		}))
		defer process.Kill()
	}
	for owner.ended < 3 {
		network.RunUntil(network.Now() + time.Minute)
	}
}

type owner struct {
	*testing.T
	ended int
}

func (o *owner) Output(text []byte) { o.Logf("%s", text) }
func (*owner) Warn(string)          {}
func (*owner) Exiting(string)       {}

func (o *owner) Ended(code int, cause error) {
	if o.ended++; code != 0 {
		o.Fatalf("a host ended with %d: %v", code, cause)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
