package hud

import (
	"fmt"
	"time"
)

func (w *writer) net() {
	n := &w.st.Net
	w.next(line)
	x := w.identity()
	lines := w.netLines() - 1
	if n.Notice != "" {
		// A notice that is too long for the first line pushes the figures out.
		if notice := w.wrap(strong, n.Notice, w.right-x, 2); len(notice) == 1 && w.measure(strong, notice[0]) <= w.right-x {
			w.upTo(w.right, strong, Amber, notice[0])
		} else {
			for _, l := range w.wrap(strong, n.Notice, w.right-w.left, lines) {
				w.next(line)
				w.text(w.left, strong, Amber, l)
				lines--
			}
		}
	}
	w.netFigures(lines)
}

// identity writes who and where this peer is, and gives where it ends.
func (w *writer) identity() int {
	st, x, gap := w.st, w.left, w.px(14)
	if st.inMatch() {
		x = w.badge(x, st.Livery(st.View.Seat))
	}
	x = w.between(x, x+w.px(150), strong, Bright, st.Name) + gap
	if !st.inMatch() {
		return x
	}
	seat := "no seat"
	if st.seated() {
		seat = fmt.Sprintf("seat %d", st.View.Seat)
	}
	x = w.figures(x, body, seat) + gap
	w.figures(x, body, fmt.Sprintf("tick %d", st.View.Tick))
	// The tick has room to grow, so that what follows it stands still.
	x += w.measure(body, fmt.Sprintf("tick %05d", st.View.Tick)) + gap
	role := st.Net.Role
	if st.Net.Relayed {
		role = "relayed " + role
	}
	if st.Net.HostName != "" && (st.Net.Role == "client" || st.Net.Role == "witness") {
		role += ", hosted by " + st.Net.HostName
	}
	return w.between(x, min(x+w.px(260), w.right), body, Dim, role) + gap
}

// netFigures flows the figures over so many lines, and drops what does not fit.
func (w *writer) netFigures(lines int) {
	n, x, gap := &w.st.Net, w.right, w.px(18)
	place := func(width int) bool {
		if x+width > w.right {
			if lines == 0 || width > w.right-w.left {
				return false
			}
			w.next(line)
			x, lines = w.left, lines-1
		}
		return true
	}
	figures := func(text string) bool {
		ok := place(w.measure(table, text) + w.px(pad))
		if ok {
			x = w.figures(x, table, text) + gap
		}
		return ok
	}
	if w.st.inMatch() {
		figures(fmt.Sprintf("rtt %d ms", n.RTT.Round(time.Millisecond).Milliseconds()))
	}
	figures(fmt.Sprintf("packets out %d, in %d, dropped %d", n.Sent, n.Received, n.Dropped))
	if !w.st.inMatch() {
		return
	}
	predict := fmt.Sprintf("predict %+d ticks, in flight %d, checked %d, mismatch %d", n.Lead, n.InFlight, n.Checked, n.Mismatches)
	if figures(predict) && n.Mismatches > 0 {
		w.panel.Labels[len(w.panel.Labels)-1].Colour = Red
	}
	hash, at := fmt.Sprintf("%016x", n.Hash), fmt.Sprintf("at tick %d", n.HashTick)
	if n.Hash == 0 {
		hash, at = "", "not yet known"
	}
	if width := w.measure(table, "hash "+at) + w.measure(code, hash+" ") + w.px(6); place(width) {
		w.figures(w.text(w.text(w.right-width, table, Dim, "hash"), code, Bright, hash), table, at)
	}
}
