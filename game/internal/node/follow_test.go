package node

import (
	"testing"
	"time"

	"github.com/treadlab/treadlab/game/internal/match"
	"github.com/treadlab/treadlab/game/internal/sim"
)

// playing starts a match that ann hosts, with bob as its witness.
func playing(t *testing.T) (n *network, ann, bob, cat *peer) {
	n = &network{T: t}
	ann, bob, cat = n.add("ann"), n.add("bob"), n.add("cat")
	for _, p := range n.peers {
		p.Want = 3
	}
	n.wait(5 * time.Second)
	n.expectHost(ann, 0, bob, cat)
	if bob.World() == nil || cat.World() != nil {
		t.Fatal("bob, and not cat, should be the witness")
	}
	return n, ann, bob, cat
}

func (n *network) expectHost(host *peer, epoch int32, clients ...*peer) {
	n.Helper()
	if host.Host() == nil || host.Host().Claim(n.now).Epoch != epoch {
		n.Fatalf("%s does not host epoch %d:\n%s", host.name, epoch, &host.log)
	}
	for _, p := range clients {
		if p.Client() == nil || !p.InTouch(n.now) || p.Client().Claim.Host != host.env.Self.ID || p.Player.Match != host.Player.Match {
			n.Fatalf("%s does not follow %s:\n%s", p.name, host.name, &p.log)
		}
	}
}

func isolate(p *peer) func(from, to *peer) bool {
	return func(from, to *peer) bool { return from == p || to == p }
}

func TestTheWitnessTakesOverOnlyOnceTheHostCountsAsGone(t *testing.T) {
	n, ann, bob, cat := playing(t)
	ann.dead = true
	n.wait(match.GoneAfter - time.Second)
	if bob.Host() != nil {
		t.Fatal("bob took over early")
	}
	n.expect("cat's screen", cat.Net(n.now).Notice, "lost the link to the host")
	n.wait(3 * time.Second)
	n.expectHost(bob, 1, cat)
	if bob.Player.Match != ann.Player.Match || bob.Player.Seat() != 1 || cat.Player.Seat() != 2 {
		t.Errorf("the match or the seats changed: %+v", bob.Host().Members(n.now))
	}
}

func TestTheWitnessTakesOverAtOnceFromAHostThatLeaves(t *testing.T) {
	n, ann, bob, cat := playing(t)
	ann.Leave(n.now)
	n.deliver()
	ann.dead = true
	n.wait(time.Second)
	n.expectHost(bob, 1, cat)
}

func TestAWitnessThatIsCutOffDoesNotTakeOver(t *testing.T) {
	n, ann, bob, cat := playing(t)
	n.cut = isolate(bob)
	n.wait(2 * match.GoneAfter)
	if bob.Host() != nil {
		t.Fatal("bob hosts a match of one")
	}
	n.cut = nil
	n.wait(3 * time.Second)
	n.expectHost(ann, 0, bob, cat)
}

func TestAHostThatWasCutOffGivesWay(t *testing.T) {
	n, ann, bob, cat := playing(t)
	n.cut = isolate(ann)
	n.wait(match.GoneAfter + 2*time.Second)
	n.expectHost(ann, 0)
	n.expectHost(bob, 1, cat)
	n.cut = nil
	n.wait(5 * time.Second)
	n.expectHost(bob, 1, ann, cat)
	n.expectLoggedOnce(ann, "giving way to another host")
}

func TestAMatchIsLostWithItsHostAndWitness(t *testing.T) {
	n, ann, bob, cat := playing(t)
	ann.dead, bob.dead = true, true
	n.wait(lostAfter + match.GoneAfter)
	_, problem := cat.Waiting(n.now)
	if cat.Phase() != InLobby {
		t.Errorf("cat is %s", cat.Phase())
	}
	n.expect("cat's screen", problem, "The match is lost")
}

func TestOrdersGoByARelayWhenTheDirectPathFails(t *testing.T) {
	n, ann, bob, cat := playing(t)
	n.cut = func(from, to *peer) bool { return from != bob && to != bob }
	cat.Give(n.now, sim.Order{Kind: sim.OrderGrow})
	n.wait(match.GoneAfter)
	n.expectHost(ann, 0, bob, cat)
	if _, acked := cat.Client().Acked(); acked != 1 || cat.Player.Orders()[0].Applied == 0 || !cat.Net(n.now).Relayed {
		t.Errorf("%d orders are acknowledged, over %d hops", acked, cat.Client().Route.Len())
	}
}
