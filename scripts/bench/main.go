// Bench measures the figures of docs/performance.md. It runs in the checkout's
// top folder, after bin/treadlab is built, and needs an idle machine.
//
//	go run ./scripts/bench [lab] [jobs] [go]
//
// "lab" times whole runs of treadlab, "jobs" holds two workers against one, and
// "go" runs the Go benchmarks. With none it does all. It reports, and fails only
// if something does not run.
package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
)

func main() {
	parts := map[string]func() error{"lab": timeLab, "jobs": compareJobs, "go": runBenchmarks}
	names := os.Args[1:]
	if len(names) == 0 {
		names = []string{"lab", "jobs", "go"}
	}
	for _, name := range names {
		err := fmt.Errorf("no part %q: there are lab, jobs and go", name)
		if part := parts[name]; part != nil {
			err = part()
		}
		if err != nil {
			fmt.Fprintln(os.Stderr, "bench:", err)
			os.Exit(1)
		}
	}
}

func speed(tag string, more ...string) []string {
	return append([]string{"scripts/bench/speed.lua", "--tags", tag, "--jobs", "1"}, more...)
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// rounds is how often each run is timed. They take turns, so that a machine
// whose speed drifts treats all alike.
const rounds = 5

func timeLab() error {
	works := []struct {
		name string
		args []string
	}{
		{"solo", speed("solo")},
		{"3 peers", speed("three")},
		{"3 peers, ten times as long", speed("three_long")},
		{"3 peers, one minute", speed("minute")},
		{"16 peers", speed("sixteen")},
		{"10 seeds", speed("minute", "--seeds", "1..10")},
		{"100 seeds", speed("minute", "--seeds", "1..100")},
		{"every playtest (make lab)", nil},
	}
	walls := map[string][]float64{}
	for range rounds {
		for _, work := range works {
			r, err := measure(work.args, false)
			if err != nil {
				return err
			}
			walls[work.name] = append(walls[work.name], r.wall)
		}
	}
	fmt.Printf("%-28s %9s %9s %9s %9s %9s\n", "work", "virtual", "wall", "speed", "slowest", "memory")
	for _, work := range works {
		r, err := measure(work.args, true)
		if err != nil {
			return err
		}
		wall := median(walls[work.name])
		fmt.Printf("%-28s %7.0f s %7.2f s %8.0fx %8.0fx %6d MB\n", work.name, r.virtual, wall, r.virtual/wall, r.virtual/slices.Max(walls[work.name]), r.memory/1e6)
	}
	return nil
}

// compareJobs takes each ratio from two runs that follow each other, since the
// machine's drift is larger than what is being measured.
func compareJobs() error {
	const pairs = 15
	var ratios []float64
	for range pairs {
		one, errOne := measure(speed("minute", "--seeds", "1..100"), false)
		two, errTwo := measure(speed("minute", "--seeds", "1..100", "--jobs", "2"), false)
		if err := errors.Join(errOne, errTwo); err != nil {
			return err
		}
		ratios = append(ratios, one.wall/two.wall)
	}
	fmt.Printf("--jobs 2 against --jobs 1: %.2fx (%d pairs, from %.2fx to %.2fx)\n", median(ratios), pairs, slices.Min(ratios), slices.Max(ratios))
	return nil
}

func runBenchmarks() error {
	for _, args := range [][]string{
		{"./game/internal/bot", "-bench", "Tick$", "-cpu", "1"},
		{"./game/internal/render", "-bench", "BusyFrame", "-cpu", "1"},
		{"./netsim", "-bench", "Packets", "-cpu", "1"},
		{"./netsim/proxy", "-bench", "."},
		{"./harness/internal/report", "-bench", "5000"},
		{"./cmd/treadlab", "-bench", "DiffBesideOdiff"},
		{"./harness/internal/programs/gosim", "-bench", "ThreePrograms"},
		{"./harness/internal/programs/traced", "-bench", ".", "-benchtime", "3x"},
		{"./harness/internal/programs/screen/vmguest", "-bench", "EbitenginePrograms"},
	} {
		cmd := exec.Command("go", append([]string{"test", "-run", "^$"}, args...)...)
		cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
		if err := cmd.Run(); err != nil {
			return fmt.Errorf("%v: %w", cmd, err)
		}
	}
	return nil
}

const reportDir = "reports/bench"

// A run is one `treadlab run`, from its start to its exit.
type run struct {
	virtual, wall float64 // seconds
	memory        int     // bytes: the sum of each process's peak; 0 without Linux's /proc
}

// measure makes a run. Sampling its memory takes some of the machine.
func measure(args []string, withMemory bool) (r run, err error) {
	var out bytes.Buffer
	cmd := exec.Command(filepath.Join("bin", "treadlab"), append([]string{"run", "--report", reportDir}, args...)...)
	cmd.Stdout, cmd.Stderr = &out, &out
	began := time.Now()
	if err := cmd.Start(); err != nil {
		return r, err
	}
	var sampling sync.WaitGroup
	exited := make(chan struct{})
	if withMemory {
		sampling.Go(func() { r.memory = peakMemory(cmd.Process.Pid, exited) })
	}
	err = cmd.Wait()
	r.wall = time.Since(began).Seconds()
	close(exited)
	sampling.Wait()
	if err != nil {
		return r, fmt.Errorf("%v: %w\n%s", cmd, err, &out)
	}
	text, err := os.ReadFile(filepath.Join(reportDir, "report.json"))
	if err != nil {
		return r, err
	}
	var report struct {
		Summary struct {
			Virtual float64 `json:"virtual_seconds"`
		}
	}
	err = json.Unmarshal(text, &report)
	r.virtual = report.Summary.Virtual
	return r, err
}

// peakMemory follows a process and its children until exited closes.
func peakMemory(pid int, exited <-chan struct{}) (sum int) {
	peaks := map[string]int{}
	for {
		pids := []string{fmt.Sprint(pid)}
		lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))
		for _, list := range lists {
			children, _ := os.ReadFile(list) // the thread may have ended
			pids = append(pids, strings.Fields(string(children))...)
		}
		for _, p := range pids {
			status, _ := os.ReadFile("/proc/" + p + "/status")
			var kib int
			if _, rest, found := strings.Cut(string(status), "VmHWM:"); found {
				_, _ = fmt.Sscan(rest, &kib)
			}
			if peak := kib << 10; peak > peaks[p] {
				sum, peaks[p] = sum+peak-peaks[p], peak
			}
		}
		select {
		case <-exited:
			return sum
		case <-time.After(20 * time.Millisecond):
		}
	}
}
