package proxy

import (
	"bufio"
	"context"
	"math"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/treadlab/treadlab/netsim"
)

var iperfReport = regexp.MustCompile(`(\d+) Kbits/sec .* (\d+)/\s*(\d+) +\(`)

// iperf sends for two seconds through a link, and gives what its server reports.
func iperf(t *testing.T, up netsim.Settings, offered string) (kbit, lost, total float64) {
	if version, _ := exec.Command("iperf", "--version").CombinedOutput(); !strings.Contains(string(version), "version 2") {
		t.Skip("needs iperf 2")
	}
	ctx, cancel := context.WithTimeout(t.Context(), 3*patience)
	defer cancel()
	spare := listen(t)
	addr := spare.addr()
	ok(t, spare.Close())

	server := exec.CommandContext(ctx, "iperf", "-s", "-u", "-f", "k", "-w", "1M", "-B", "127.0.0.1", "-p", strconv.Itoa(int(addr.Port())))
	output, err := server.StdoutPipe()
	ok(t, err)
	ok(t, server.Start())
	defer func() {
		cancel()
		_ = server.Wait() // it runs until it is killed
	}()
	lines := bufio.NewScanner(output)
	for lines.Scan() && !strings.Contains(lines.Text(), "listening") {
	}

	p := start(t, addr, Config{Link: netsim.Link{Up: up}, Seed: 1})
	ok(t, exec.CommandContext(ctx, "iperf", "-c", "127.0.0.1", "-u", "-p", strconv.Itoa(int(p.Addr().Port())), "-t", "2", "-l", "500", "-b", offered).Run())
	for lines.Scan() {
		if report := iperfReport.FindStringSubmatch(lines.Text()); report != nil {
			t.Logf("%v: %s", up, lines.Text())
			figure := func(i int) float64 {
				x, err := strconv.ParseFloat(report[i], 64)
				ok(t, err)
				return x
			}
			return figure(1), figure(2), figure(3)
		}
	}
	t.Fatal("iperf's server gave no report")
	return 0, 0, 0
}

func TestIperfSeesTheLoss(t *testing.T) {
	t.Parallel()
	_, lost, total := iperf(t, netsim.Settings{Loss: 10 * netsim.Percent}, "10m")
	if bound := 4 * math.Sqrt(0.1*0.9/total); !(math.Abs(lost/total-0.1) <= bound) {
		t.Errorf("iperf lost %v of %v, want 10%% within %.1f%%", lost, total, 100*bound)
	}
}

func TestIperfSeesTheRate(t *testing.T) {
	t.Parallel()
	if kbit, _, _ := iperf(t, netsim.Settings{Rate: 2 * netsim.Mbit}, "4m"); math.Abs(kbit-2000) > 100 {
		t.Errorf("iperf got %v kbit/s, want 2000 within 5%%", kbit)
	}
}
