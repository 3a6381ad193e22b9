package kernel_test

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"
	"time"

	"github.com/treadlab/treadlab/harness/internal/labtest"
	"github.com/treadlab/treadlab/harness/internal/programs/gobuild"
	"github.com/treadlab/treadlab/harness/internal/programs/manifest"
)

var (
	sequences = flag.Int("sequences", 0, "how many sequences of calls to compare with Linux")
	firstSeed = flag.Int("first", 0, "the seed of the first sequence")
)

// For a long run: go test ./harness/internal/programs/kernel -run AgreeWithLinux -v -timeout 1h -sequences 100000
func TestSequencesOfCallsAgreeWithLinux(t *testing.T) {
	t.Parallel()
	labtest.NeedNamespaces(t)
	folder := must(filepath.Abs("testdata/calls"))
	plain := must(gobuild.Build(t.Context(), &manifest.Program{Name: "calls", Dir: folder, Go: "."}, gobuild.Kind{Clock: gobuild.Real}, t.TempDir(), func(string) {})).Path
	const batch = 2500 // for which there are ports enough
	for _, driver := range []string{"patched", "traced"} {
		for first, end := *firstSeed, *firstSeed+cmp.Or(*sequences, labtest.Size(300, 1000)); first < end; first += batch {
			t.Run(fmt.Sprint(driver, "/", first), func(t *testing.T) {
				if t.Parallel(); driver == "traced" && runtime.GOARCH != "amd64" {
					t.Skip("the tracer needs amd64")
				}
				p := labtest.New(t, "treadlab.toml", fmt.Sprintf("[programs.calls]\ngo = %q\ntraced = %t", folder, driver == "traced"))
				args := []string{fmt.Sprint(first), fmt.Sprint(min(batch, end-first)), p.Dir}
				p.Put("a.lua", fmt.Sprintf(playVirtual, args[0], args[1], args[2]))
				p.Run("a.lua", labtest.Options{Timeout: time.Hour}).Passes()
				compareWithLinux(t, plain, args)
			})
		}
	}
}

const playVirtual = `it("plays", function()
  local hosts = {}
  for i = 1, 3 do hosts[i] = lab:peer("host" .. i, { program = "calls", lan = "shared", args = { "virtual", %s, %s, %q, i - 1 } }) end
  for _, host in ipairs(hosts) do
    while not host:exit_code() do lab:wait("1m") end
  end
end)`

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

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
