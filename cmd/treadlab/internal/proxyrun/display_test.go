package proxyrun

import (
	"strings"
	"testing"

	"github.com/treadlab/treadlab/netsim/proxy"
)

func TestTheDisplayRedrawsInPlace(t *testing.T) {
	var out strings.Builder
	d := display{out: &out}
	d.draw("one\ntwo\n")
	d.showTotals(proxy.Stats{})
	if !strings.HasPrefix(out.String(), "one\ntwo\n\r\x1b[2A\x1b[J\ntotals") {
		t.Errorf("got %q", &out)
	}
}
