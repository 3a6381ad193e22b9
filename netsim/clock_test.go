package netsim

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestTimersAgreeWithASortedList(t *testing.T) {
	type plan struct {
		timer int
		at    time.Duration
	}
	n, luck := newNetwork(t, 1), newRandom(1)
	var planned, fired []plan
	timers := make([]*Timer, 100)
	for i := range timers {
		timers[i] = n.NewTimer(func() { fired = append(fired, plan{i, n.Now()}) })
	}
	for range 200 {
		planned, fired = nil, nil
		for range 300 {
			i := int(luck.below(int64(len(timers))))
			planned = slices.DeleteFunc(planned, func(p plan) bool { return p.timer == i })
			if luck.chance(20 * Percent) {
				timers[i].Stop()
				continue
			}
			at := n.Now() + time.Duration(luck.below(20)-2)
			timers[i].Reset(at)
			planned = append(planned, plan{i, max(at, n.Now())})
		}
		slices.SortStableFunc(planned, func(a, b plan) int { return cmp.Compare(a.at, b.at) })
		n.wait(17)
		if !slices.Equal(fired, planned) {
			t.Fatalf("fired %v, want %v", fired, planned)
		}
	}
	n.RunUntil(0)
	equal(t, "the time after running to the past", n.Now(), 200*17)
}

func TestDatagramsAndTimersTakeTurns(t *testing.T) {
	n := newNetwork(t, 1)
	var order strings.Builder
	host, err := n.AddHost(HostConfig{Name: "a"})
	ok(t, err)
	socket, err := host.Listen(testPort, func(_ netip.AddrPort, payload []byte) { order.Write(payload) })
	ok(t, err)
	buffer := []byte("1")
	socket.Send(socket.Addr(), buffer)
	n.NewTimer(func() { order.WriteString("2") }).Reset(0)
	buffer[0] = '3'
	socket.Send(socket.Addr(), buffer)
	equal(t, "before the network runs", order.String(), "")
	n.RunUntil(0)
	equal(t, "order", order.String(), "123")
}
