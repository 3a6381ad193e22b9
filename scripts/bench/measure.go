package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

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
	exited, memory := make(chan struct{}), make(chan int, 1)
	if withMemory {
		go func() { memory <- peakMemory(cmd.Process.Pid, exited) }()
	} else {
		memory <- 0
	}
	err = cmd.Wait()
	r.wall = time.Since(began).Seconds()
	close(exited)
	r.memory = <-memory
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
