package live_test

import (
	"errors"
	"log/slog"
	"net"
	"net/netip"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/treadlab/treadlab/game"
	"github.com/treadlab/treadlab/game/live"
	"github.com/treadlab/treadlab/netsim"
)

// An echo sends each datagram back.
type echo struct {
	to   []netip.AddrPort
	data []string
}

func (e *echo) post(to netip.AddrPort, text string) {
	e.to, e.data = append(e.to, to), append(e.data, text)
}

func (e *echo) Receive(_ time.Duration, from netip.AddrPort, data []byte) {
	if string(data) == "poison" {
		panic("poisoned")
	}
	e.post(from, from.String()+" "+string(data))
}

func (e *echo) Advance(now time.Duration) time.Duration { return now + time.Hour }

func (e *echo) Drain(send func(netip.AddrPort, []byte)) {
	for i, to := range e.to {
		send(to, []byte(e.data[i]))
	}
	*e = echo{}
}

func listen(t *testing.T) (net.PacketConn, netip.AddrPort) {
	conn, err := net.ListenPacket("udp4", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close() })
	return conn, netip.MustParseAddrPort(conn.LocalAddr().String())
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expect(t *testing.T, conn net.PacketConn, want string) {
	t.Helper()
	must(t, conn.SetReadDeadline(time.Now().Add(10*time.Second)))
	buffer := make([]byte, 100)
	if n, _, err := conn.ReadFrom(buffer); err != nil || string(buffer[:n]) != want {
		t.Fatalf("read %q, %v; want %q", buffer[:n], err, want)
	}
}

func TestDatagramsFlowThroughALinkAndTheLastOneLeaves(t *testing.T) {
	server, serverAddr := listen(t)
	client, clientAddr := listen(t)
	slow, machine := netsim.Settings{Delay: 20 * time.Millisecond}, new(echo)
	d := live.Start(machine, netsim.Wrap(server, netsim.Link{Up: slow, Down: slow}, 1), nil)

	_, err := client.WriteTo([]byte("ping"), net.UDPAddrFromAddrPort(serverAddr))
	must(t, err)
	expect(t, client, clientAddr.String()+" ping")
	must(t, d.Do(func(time.Duration) { machine.post(clientAddr, "order") }))
	expect(t, client, "order")
	must(t, d.Close(func() { machine.post(clientAddr, "bye") }))
	expect(t, client, "bye")
	if err := d.Do(func(time.Duration) { t.Error("called after Close") }); !errors.Is(err, net.ErrClosed) {
		t.Errorf("Do after Close gave %v", err)
	}
}

func TestAPeerTicksByItselfWhileOthersUseIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		checkpoints := 0
		peer, err := game.NewPeer(game.Config{Name: "a", Identity: game.Identity{ID: 1}, Settings: game.DefaultSettings(), Solo: true,
			Watch: game.Watch{Checkpoint: func(game.Checkpoint) { checkpoints++ }}})
		must(t, err)
		d := live.Start(peer, nil, nil)
		time.Sleep(3 * time.Second)
		var users sync.WaitGroup
		for range 4 {
			users.Go(func() {
				_ = d.Do(func(now time.Duration) { // Close reports a failure
					if tick := peer.Status().WorldTick; now != 3*time.Second || tick != 61 {
						t.Errorf("at %v the tick is %d", now, tick)
					}
					peer.Input(game.Input{Kind: game.Press, Key: "h"})
				})
			})
		}
		users.Wait()
		must(t, d.Close(peer.Leave))
		if orders := peer.Status().Orders; orders != 4 || checkpoints != 3 {
			t.Errorf("%d orders and %d checkpoints, want 4 and 3", orders, checkpoints)
		}
	})
}

func TestAFailureStopsTheDriver(t *testing.T) {
	for want, provoke := range map[string]func(net.PacketConn) error{
		"reading the socket": net.PacketConn.Close,
		"panic: poisoned": func(conn net.PacketConn) error {
			_, err := conn.WriteTo([]byte("poison"), conn.LocalAddr())
			return err
		},
	} {
		conn, _ := listen(t)
		d := live.Start(new(echo), conn, nil)
		must(t, provoke(conn))
		<-d.Stopped()
		if err := d.Close(func() { t.Error("called after a failure") }); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestASocketThatWillNotSendWarnsOnce(t *testing.T) {
	conn, addr := listen(t)
	machine, log := new(echo), new(strings.Builder)
	d := live.Start(machine, conn, slog.NewTextHandler(log, nil))
	for range 3 {
		must(t, d.Do(func(time.Duration) { machine.post(addr, strings.Repeat("too long", 1<<14)) }))
	}
	must(t, d.Close(nil))
	if strings.Count(log.String(), "the socket would not send") != 1 {
		t.Errorf("the log is %q", log)
	}
}
