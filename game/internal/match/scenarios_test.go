package match

import (
	"crypto/ed25519"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/treadlab/treadlab/game/internal/lobby"
	"github.com/treadlab/treadlab/game/internal/sim"
	"github.com/treadlab/treadlab/game/internal/wire"
)

var grow = sim.Order{Kind: sim.OrderGrow}

func TestLostOrdersAreSentAgainAndAppliedInOrder(test *testing.T) {
	t, _, _, cat := newTable(test)
	lost := t.loseAll(cat, wire.Order)
	for range 3 {
		cat.Give(t.now, grow)
		t.wait(300 * time.Millisecond)
	}
	if _, acked := cat.client.Acked(); *lost < 3 || acked != 0 || len(t.applied) > 0 {
		t.Fatalf("with %d datagrams lost, %d orders are acknowledged and %v applied", *lost, acked, t.applied)
	}
	t.lose = nil
	t.wait(time.Second)
	_, acked := cat.client.Acked()
	if _, inFlight := cat.OrderCounts(); acked != 3 || inFlight != 0 || !slices.Equal(t.applied, []int32{1, 2, 3}) {
		t.Errorf("%d orders are acknowledged, %d in flight and %v applied", acked, inFlight, t.applied)
	}
}

func TestAnOrderWhoseAckIsLostIsAppliedOnce(test *testing.T) {
	t, ann, _, cat := newTable(test)
	copies := 0
	t.lose = func(from *peer, body wire.Body) bool {
		if holds(body, wire.Order) {
			copies++
		}
		return from == ann && holds(body, wire.Ack)
	}
	cat.Give(t.now, grow)
	t.wait(time.Second)
	if _, acked := cat.client.Acked(); copies < 2 || acked != 0 {
		t.Fatalf("the order was sent %d times, and %d are acknowledged", copies, acked)
	}
	t.lose = nil
	t.wait(time.Second)
	if given := cat.Orders()[0]; given.Applied == 0 || len(t.applied) != 1 {
		t.Errorf("the order is %+v, and the host applied %v", given, t.applied)
	}
}

// destroy kills a peer's tank, and waits until its pilot may ask for a pad.
func (t *table) destroy(p *peer) {
	t.host.Stage(sim.Order{Seat: p.Seat(), Kind: sim.OrderDestroy})
	t.wait(p.Settings.Rules.RespawnWait.Duration())
	if p.View.Own.Alive {
		t.Fatal("the tank is still alive")
	}
}

func (t *table) expectBack(p *peer, within time.Duration) {
	t.Helper()
	t.wait(within)
	if own := p.View.Own; !own.Alive || own.Deaths != 1 {
		t.Errorf("alive: %v, after %d deaths:\n%s", own.Alive, own.Deaths, &p.log)
	}
}

func TestTheDropHandshakeOutlastsTheLossOfEachMessage(test *testing.T) {
	for _, kind := range []wire.Kind{wire.PadRequest, wire.PadGrant, wire.PadTake} {
		test.Run(kind.String(), func(test *testing.T) {
			t, ann, _, cat := newTable(test)
			sender := cat
			if kind == wire.PadGrant {
				sender = ann
			}
			t.destroy(cat)
			lost := t.loseAll(sender, kind)
			t.wait(3 * time.Second)
			if cat.View.Own.Alive || *lost < 2 {
				t.Fatalf("alive: %v, with %d datagrams lost", cat.View.Own.Alive, *lost)
			}
			t.lose = nil
			t.expectBack(cat, 3*time.Second)
		})
	}
}

func TestTheDropHandshakeMendsAWrongDeathCount(test *testing.T) {
	for count, line := range map[int32]string{0: "[ghost] CORRECTED", 7: "[ghost] DISCARDED"} {
		t, ann, _, cat := newTable(test)
		t.destroy(cat)
		cat.SetDeathCount(count)
		t.expectBack(cat, 2*time.Second)
		t.expectLogged(cat, line)
		t.expectLogged(ann, "[dzreq] MISMATCH")
	}
}

// takeOver has the witness carry on, as if the host had died, and the other client follow.
func (t *table) takeOver(witness, other *peer) {
	other.client.Close()
	handover := witness.client.Close()
	witness.client = nil
	t.host = TakeOver(t.now, witness.env, witness.Player, handover)
	t.join(other)
}

func TestAWitnessCarriesOnTheSameMatch(test *testing.T) {
	t, ann, bob, cat := newTable(test)
	if cat.client.Handover() != nil || bob.client.World().Hash() != t.host.World().Hash() {
		t.Fatal("the witness, and it alone, should have the host's world")
	}
	before := t.host.Claim(t.now)
	cat.Give(t.now, grow) // it never leaves
	t.takeOver(bob, cat)
	t.wait(GoneAfter + time.Second)

	after := t.host.Claim(t.now)
	if after.Match != before.Match || after.Epoch != 1 || after.Tick <= before.Tick || after.Peers != 2 {
		t.Errorf("the claim %+v became %+v", before, after)
	}
	if bob.Seat() != 1 || cat.Seat() != 2 || t.host.World().Standing(ann.Seat()).Pilot != sim.PilotAway {
		t.Errorf("the seats were not kept: %+v", t.host.Members(t.now))
	}
	if cat.client.World() == nil {
		t.Error("the new host has no witness")
	}
	if given := cat.Orders()[0]; !strings.Contains(given.Refused, "lost with the old host") || len(t.applied) > 0 {
		t.Errorf("the order is %+v, and the host applied %v", given, t.applied)
	}
}

func TestAPilotWhoWaitsForAPadGetsOneFromTheNextHost(test *testing.T) {
	t, _, bob, cat := newTable(test)
	t.destroy(cat)
	lost := t.loseAll(cat, wire.PadTake)
	t.wait(time.Second)
	if *lost == 0 {
		t.Fatal("the first host granted no pad")
	}
	t.lose = nil
	t.takeOver(bob, cat)
	t.expectBack(cat, 3*time.Second)
}

func TestAJoinThatComesAfterItsSenderLeftTakesNoSeat(test *testing.T) {
	t, _, _, cat := newTable(test)
	late := cat.client.join
	late.Tick = t.host.World().Tick()
	copy(late.Signature[:], ed25519.Sign(cat.env.Key, late.signed(cat.env.Self.Session, t.host.env.Self.Session)))
	t.host.release(t.host.member(cat.env.Self.ID))

	err := t.host.Receive(t.now, lobby.Mail{Back: wire.Direct(cat.env.Self.Session), Body: wire.Body(nil).With(wire.Join, &late)})
	if !errors.Is(err, wire.Replayed) || t.host.seats[2] != nil {
		t.Fatalf("the late Join gave %v, and the seat is taken: %t", err, t.host.seats[2] != nil)
	}
	t.join(cat)
	if t.wait(time.Second); !cat.client.Welcomed() {
		t.Error("a new Join was not welcomed")
	}
}
