package proxyrun

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"golang.org/x/term"

	"github.com/treadlab/treadlab/netsim/proxy"
)

// display shows the counters: live on a terminal, and anywhere at the end.
type display struct {
	out      io.Writer
	terminal bool
	drawn    int // lines on screen, which the next table replaces
}

func newDisplay(out io.Writer) *display {
	file, ok := out.(*os.File)
	return &display{out: out, terminal: ok && term.IsTerminal(int(file.Fd()))}
}

// follow returns when ctx ends.
func (d *display) follow(ctx context.Context, p *proxy.Proxy) {
	if !d.terminal {
		<-ctx.Done()
		return
	}
	ticker := time.NewTicker(time.Second)
	defer ticker.Stop()
	last := p.Stats()
	for {
		stats := p.Stats()
		kbit := func(bytes uint64) uint64 { return bytes * 8 / 1000 }
		d.draw(statsTable("so far", stats, row{"kbit/s now", kbit(stats.Up.Bytes - last.Up.Bytes), kbit(stats.Down.Bytes - last.Down.Bytes)}))
		last = stats
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
	}
}

func (d *display) showTotals(stats proxy.Stats) {
	d.draw(statsTable("totals", stats))
	if stats.LastError != "" {
		fmt.Fprintln(d.out, "last error:", stats.LastError)
	}
}

func (d *display) draw(table string) {
	if d.drawn > 0 {
		fmt.Fprintf(d.out, "\r\x1b[%dA\x1b[J", d.drawn) // up, and clear to the end
	}
	fmt.Fprint(d.out, table)
	d.drawn = strings.Count(table, "\n")
}

type row struct {
	name     string
	up, down uint64
}

func statsTable(title string, s proxy.Stats, more ...row) string {
	const layout = "%-27s %13v %13v\n"
	up, down := s.Up, s.Down
	rows := []row{
		{"packets", up.Packets, down.Packets},
		{"bytes", up.Bytes, down.Bytes},
		{"duplicated", up.Duplicated, down.Duplicated},
		{"reordered", up.Reordered, down.Reordered},
		{"corrupted", up.Corrupted, down.Corrupted},
		{"dropped: loss", up.Dropped.Loss, down.Dropped.Loss},
		{"dropped: queue", up.Dropped.Queue, down.Dropped.Queue},
		{"dropped: mtu", up.Dropped.MTU, down.Dropped.MTU},
		{"dropped: server is down", up.Dropped.NoListener, down.Dropped.NoListener},
		{"dropped: no room for client", s.TurnedAway, 0},
		{"dropped: socket", up.Dropped.Socket, down.Dropped.Socket},
	}
	var b strings.Builder
	fmt.Fprintf(&b, "\n"+layout, title, "up", "down")
	for _, r := range append(rows, more...) {
		fmt.Fprintf(&b, layout, r.name, r.up, r.down)
	}
	fmt.Fprintf(&b, "clients: %d in all, %d now\n", s.ClientsSeen, s.Clients)
	return b.String()
}
