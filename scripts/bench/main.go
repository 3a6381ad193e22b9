// Bench times the command treadlab, for the figures of docs/performance.md. It runs in the
// checkout's top folder, after bin/treadlab is built, and needs an idle machine.
//
//	go run ./scripts/bench [-rounds N] [-old BINARY|REF] [-real] [ROW...]
//
// A ROW is a name from rows.go, or a pattern such as 'crowd-*'. With none it times all.
// It reports, and fails only if something does not run.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

var (
	rounds   = flag.Int("rounds", 5, "how often each row is timed")
	current  = flag.String("new", "bin/treadlab", "the binary to time")
	old      = flag.String("old", "646a354", "the binary to time beside it, or a git ref to build that from; empty for none")
	withReal = flag.Bool("real", true, "also time one run with --real, where that applies")
)

func main() {
	flag.Parse()
	if err := bench(flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

const columns = "%-19s %9s %8s %9s %9s %8s %9s %7s %9s\n"

func bench(patterns []string) error {
	chosen, err := choose(patterns)
	if *rounds < 1 {
		err = errors.New("-rounds must be 1 or more")
	}
	if err != nil {
		return err
	}
	if *current, err = filepath.Abs(*current); err != nil {
		return err
	}
	if *old, err = binaryOf(*old); err != nil {
		return err
	}
	fmt.Printf(columns, "row", "wall", "speed", "CPU", "CPU each", "memory", "old wall", "gain", "--real")
	for _, r := range chosen {
		if i := slices.IndexFunc(r.needs, isMissing); i >= 0 {
			fmt.Printf("%-19s skipped, as it needs %s\n", r.name, r.needs[i])
		} else if failure := r.time(); failure != nil {
			fmt.Printf("%-19s failed: %v\n", r.name, failure)
			err = errors.New("some rows have failed")
		}
	}
	return err
}

func choose(patterns []string) (chosen []row, err error) {
	if len(patterns) == 0 {
		return rows, nil
	}
	for _, pattern := range patterns {
		var names []string
		before := len(chosen)
		for _, r := range rows {
			if is, _ := path.Match(pattern, r.name); is {
				chosen = append(chosen, r)
			}
			names = append(names, r.name)
		}
		if len(chosen) == before {
			return nil, fmt.Errorf("no row is named %q: there are %s", pattern, strings.Join(names, ", "))
		}
	}
	return chosen, nil
}

func isMissing(program string) bool {
	_, onPath := exec.LookPath(program)
	_, inGames := exec.LookPath("/usr/games/" + program)
	return onPath != nil && inGames != nil
}

// binaryOf builds a commit into bin, once, unless it is given a file.
func binaryOf(name string) (string, error) {
	if name == "" {
		return "", nil
	} else if info, err := os.Stat(name); err == nil && !info.IsDir() {
		return filepath.Abs(name)
	}
	commit, err := exec.Command("git", "rev-parse", "--verify", "--short", name+"^{commit}").Output()
	if err != nil {
		return "", fmt.Errorf("-old %s is neither a file nor a commit of this checkout", name)
	}
	binary, err := filepath.Abs("bin/treadlab-" + strings.TrimSpace(string(commit)))
	if _, missing := os.Stat(binary); err != nil || missing == nil {
		return binary, err
	}
	const script = `dir=$(mktemp -d) && trap 'rm -rf "$dir"' EXIT && git archive "$1" | tar -xC "$dir" && go build -C "$dir" -o "$2" ./cmd/treadlab`
	if out, err := exec.Command("sh", "-c", script, "sh", name, binary).CombinedOutput(); err != nil {
		return "", fmt.Errorf("cannot build %s: %w\n%s", name, err, out)
	}
	return binary, nil
}

// time prints the row's line. The two binaries take turns, so that a machine whose speed drifts treats them alike.
func (r row) time() error {
	work, err := os.MkdirTemp("", "treadlab-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work) //nolint:errcheck // it is only scratch
	now, before := &trial{row: r, binary: *current, work: filepath.Join(work, "new")}, &trial{row: r, binary: *old, work: filepath.Join(work, "old")}
	if err := now.warmUp(); err != nil {
		return err
	}
	trials := []*trial{now}
	var each, memory, oldWall, gain, realWall string
	if *old != "" && before.warmUp() == nil {
		trials = append(trials, before)
	} else if *old != "" {
		oldWall = "cannot"
	}
	for range *rounds {
		for _, t := range trials {
			if err := t.round(); err != nil {
				return err
			}
		}
	}
	wall, cpu, speed := median(now.walls), median(now.cpus), ""
	if now.virtual >= 1 {
		speed = fmt.Sprintf("%.3gx", now.virtual/wall)
		if now.virtual/wall >= 100 {
			speed = fmt.Sprintf("%.0fx", now.virtual/wall)
		}
	}
	if r.count > 0 {
		each = fmt.Sprintf("%.2f ms", 1000*cpu/float64(r.count))
	}
	if len(trials) > 1 {
		oldWall, gain = seconds(median(before.walls)), fmt.Sprintf("%.2fx", median(before.walls)/wall)
	}
	if r.memory {
		bytes, err := now.peakMemory()
		if err != nil {
			return err
		}
		memory = fmt.Sprintf("%d MB", bytes/1e6)
	}
	if r.real && *withReal {
		took, err := now.inRealTime()
		if err != nil {
			return err
		}
		realWall = seconds(took)
	}
	fmt.Printf(columns, r.name, seconds(wall), speed, seconds(cpu), each, memory, oldWall, gain, realWall)
	return nil
}

func seconds(s float64) string { return fmt.Sprintf("%.2f s", s) }

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
