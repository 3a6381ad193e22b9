package netsim

import (
	"slices"
	"testing"
	"time"
)

func TestMTU(t *testing.T) {
	for size, dropped := range map[int]uint64{1200: 0, 1201: 1} {
		_, counters := stream{count: 1, size: size}.through(t, settings(t, "mtu=1200"))
		equal(t, "drops", counters.Dropped, Drops{MTU: dropped})
	}
	for size, dropped := range map[int]uint64{65_507: 0, 65_508: 1} {
		_, counters := stream{count: 1, size: size}.through(t, settings(t, "rate=1Mbit queue=1000"))
		equal(t, "drops", counters.Dropped, Drops{MTU: dropped})
	}
}

func TestWaitingDatagramsLeaveAtTheNewRate(t *testing.T) {
	for after, last := range map[string]time.Duration{"rate=1Mbit": 109 * ms, "rate=none": 9 * ms} {
		got, _ := stream{count: 10, size: 1250, gap: ms, during: func(number int, sender *Host) {
			if number == 9 {
				ok(t, sender.SetLink(Link{Up: settings(t, after)}))
			}
		}}.through(t, settings(t, "rate=1kbit"))
		equal(t, after+": last arrival", got[9].at, last)
		equal(t, after+": late arrivals", late(got), 0)
	}
}

func TestAShorterDelayDoesNotReorder(t *testing.T) {
	got, _ := stream{count: 200, gap: ms, during: func(number int, sender *Host) {
		if number == 50 {
			ok(t, sender.SetLink(Link{}))
		}
	}}.through(t, settings(t, "delay=100ms"))
	equal(t, "late arrivals", late(got), 0)
	equal(t, "first", got[0].took, 100*ms)
	equal(t, "last", got[199].took, 0)
}

func TestOneFaultDoesNotMoveAnother(t *testing.T) {
	survivors := func(pairs string) (numbers []int) {
		got, _ := stream{count: 1000, gap: ms}.through(t, settings(t, pairs))
		for _, a := range got {
			numbers = append(numbers, a.number)
		}
		slices.Sort(numbers)
		return slices.Compact(numbers)
	}
	if !slices.Equal(survivors("loss=20%"), survivors("loss=20% jitter=5ms duplicate=10% reorder=10%")) {
		t.Error("other faults changed which datagrams are lost")
	}
}
