// Bench measures the figures of docs/performance.md. It runs in the checkout's
// top folder, after bin/treadlab is built, and needs an idle machine.
//
//	go run ./scripts/bench [lab] [go]
//
// "lab" times whole runs of treadlab, and "go" runs the Go benchmarks. With
// neither it does both. It reports, and fails only if something does not run.
package main

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
)

func main() {
	parts := os.Args[1:]
	var err error
	if len(parts) == 0 || slices.Contains(parts, "lab") {
		err = timeLab()
	}
	if err == nil && (len(parts) == 0 || slices.Contains(parts, "go")) {
		err = runBenchmarks()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

// rounds is how often each run is timed. They take turns, so that a machine
// whose speed drifts treats all alike.
const rounds = 5

func timeLab() error {
	speed := func(tag string, more ...string) []string {
		return append([]string{"scripts/bench/speed.lua", "--tags", tag, "--jobs", "1"}, more...)
	}
	const oneJob, twoJobs = "100 seeds", "100 seeds, --jobs 2"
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
		{oneJob, speed("minute", "--seeds", "1..100")},
		{twoJobs, speed("minute", "--seeds", "1..100", "--jobs", "2")},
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
	median := func(name string) float64 { return slices.Sorted(slices.Values(walls[name]))[rounds/2] }
	fmt.Printf("%-28s %9s %9s %9s %9s %9s\n", "work", "virtual", "wall", "speed", "slowest", "memory")
	for _, work := range works {
		r, err := measure(work.args, true)
		if err != nil {
			return err
		}
		wall := median(work.name)
		fmt.Printf("%-28s %7.0f s %7.2f s %8.0fx %8.0fx %6d MB\n", work.name, r.virtual, wall, r.virtual/wall, r.virtual/slices.Max(walls[work.name]), r.memory/1e6)
	}
	fmt.Printf("--jobs 2 against --jobs 1: %.2fx\n", median(oneJob)/median(twoJobs))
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
	} {
		cmd := exec.Command("go", append([]string{"test", "-run", "^$"}, args...)...)
		cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
		if err := cmd.Run(); err != nil {
			return fmt.Errorf("%v: %w", cmd, err)
		}
	}
	return nil
}
