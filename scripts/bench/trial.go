package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"
)

// A trial is the runs of one row with one binary. Its times are in seconds.
type trial struct {
	row
	binary, work string

	virtual     float64
	walls, cpus []float64
}

// warmUp fills the caches, and shows whether the binary can do the row at all.
func (t *trial) warmUp() error {
	for _, command := range t.setUp {
		if _, _, err := t.exec(command, nil); err != nil {
			return err
		}
	}
	if _, _, err := t.exec(t.command, nil); err != nil {
		return err
	}
	text, err := os.ReadFile(filepath.Join(t.work, "report", "report.json"))
	var report struct {
		Summary struct {
			Virtual float64 `json:"virtual_seconds"`
		}
	}
	err = cmp.Or(err, json.Unmarshal(text, &report))
	t.virtual = report.Summary.Virtual
	return err
}

func (t *trial) round() error {
	wall, cpu, err := t.exec(t.command, nil)
	t.walls, t.cpus = append(t.walls, wall), append(t.cpus, cpu)
	return err
}

// inRealTime first has the programs built, by a run that is cut short.
func (t *trial) inRealTime() (wall float64, err error) {
	_, _, _ = t.exec(t.command+" --real --no-steps --timeout 3s", nil)
	wall, _, err = t.exec(t.command+" --real", nil)
	return wall, err
}

// peakMemory takes a run of its own, since to watch takes some of the machine.
func (t *trial) peakMemory() (peak int, err error) {
	_, _, err = t.exec(t.command, func(pid int) { peak = max(peak, resident(fmt.Sprint(pid))) })
	return peak, err
}

// exec makes one run, and calls any watch now and then meanwhile. The CPU time is that of all its processes.
func (t *trial) exec(command string, watch func(pid int)) (wall, cpu float64, err error) {
	fresh := filepath.Join(t.work, "fresh")
	if err := cmp.Or(os.RemoveAll(fresh), os.MkdirAll(fresh, 0o700)); err != nil {
		return 0, 0, err
	}
	if t.edit != "" {
		if err := os.WriteFile(t.edit, fmt.Appendf(nil, "package main\n\nfunc init() { println(%d) }\n", time.Now().UnixNano()), 0o600); err != nil {
			return 0, 0, err
		}
		defer os.Remove(t.edit) //nolint:errcheck // git shows it if it stays
	}
	var out bytes.Buffer
	folders := strings.NewReplacer("$WORK", t.work, "$FRESH", fresh)
	cmd := exec.Command(t.binary)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = t.dir, os.Environ(), &out, &out
	for arg := range strings.FieldsSeq(command) {
		cmd.Args = append(cmd.Args, folders.Replace(arg))
	}
	for _, variable := range t.env {
		cmd.Env = append(cmd.Env, folders.Replace(variable))
	}
	began := time.Now()
	if err := cmd.Start(); err != nil {
		return 0, 0, err
	}
	var watching sync.WaitGroup
	exited := make(chan struct{})
	watching.Go(func() {
		for watch != nil {
			select {
			case <-exited:
				return
			case <-time.After(50 * time.Millisecond):
				watch(cmd.Process.Pid)
			}
		}
	})
	err = cmd.Wait()
	wall = time.Since(began).Seconds()
	close(exited)
	watching.Wait()
	if (err != nil) != (t.failsWith != "") || !strings.Contains(out.String(), t.failsWith) {
		return 0, 0, fmt.Errorf("%v: %v\n%s", cmd, cmd.ProcessState, &out)
	}
	return wall, (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds(), nil
}

// resident sums the memory of a process and all below it, in which shared pages count each time. It is 0 without Linux's /proc.
func resident(pid string) (sum int) {
	var size, pages int
	statm, _ := os.ReadFile("/proc/" + pid + "/statm") // it may have ended
	_, _ = fmt.Sscan(string(statm), &size, &pages)
	lists, _ := filepath.Glob("/proc/" + pid + "/task/*/children")
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(children)) {
			sum += resident(child)
		}
	}
	return sum + pages*os.Getpagesize()
}
