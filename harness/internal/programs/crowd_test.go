package programs_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/treadlab/treadlab/harness/internal/labtest"
	"github.com/treadlab/treadlab/harness/internal/result"
)

func TestACrowdIsToldOfBriefly(t *testing.T) {
	t.Parallel()
	p := labtest.New(t, "treadlab.toml", "programs.toy.command = ['no such file']", "a.lua", `
local server, clients
before_each(function()
  server, clients = lab:peer("server", { program = "toy", args = { "c1" } }), {}
  lab:wait("300ms")
  for i = 1, 255 do clients[i] = lab:peer("c" .. i, { program = "toy", args = { "server" }, nat = "symmetric" }) end
  for _ = 1, 5 do
    for i, c in ipairs(clients) do c:write(("hello from " .. i .. "\n"):rep(i == 77 and 20 or 2)) end
    lab:wait("1s")
  end
end)
it("too low", function()
  server:wait_output("hello from 255", "0s")
  lab:partition(server, clients)
  assert(clients[141]:link_stats().up.packets > 100, "too low")
end)
it("a test may have 256 peers at most", function() lab:peer("more", { program = "toy" }) end)`)
	p.Env = []string{"TOY_DRIVER=1"}
	o := p.Run("a.lua", labtest.Options{}).FailsAsNamed()
	test := o.Tests[0]
	if got := strings.Join(test.Featured, " "); got != "c141 server c1" || len(test.Lanes) != 256 {
		t.Errorf("of %d lanes, it features %s", len(test.Lanes), got)
	}
	var lines []string
	times := map[string]float64{}
	for _, s := range test.Series {
		if s.Name == "bandwidth out" {
			lines, times[s.Peer] = append(lines, s.Peer), s.Points[0][0]
		}
		if (s.Peer == result.Others) != (len(s.Ranges) == len(s.Points)) {
			t.Errorf("%s of %s has %d ranges for %d points", s.Name, s.Peer, len(s.Ranges), len(s.Points))
		}
	}
	if want := []string{"server", "c1", "c77", "c141", result.Others}; !slices.Equal(lines, want) {
		t.Errorf("the plot has lines for %q, want %q", lines, want)
	}
	if times[result.Others] != times["c1"] {
		t.Errorf("the band starts at another time than its peers: %v", times)
	}
	if last := test.Steps.Moments[len(test.Steps.Moments)-1]; len(last.Peers) != 3 || last.Peers[0].Peer != "c141" {
		t.Errorf("the last moment has %v", last.Peers)
	}
	labtest.Contains(t, p.Text(o.ArtifactOf(test, "peers.log")), "cut off from c1, c2, c3, c4, c5, c6 and 249 others")
}
