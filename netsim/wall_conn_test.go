package netsim

import (
	"errors"
	"net"
	"os"
	"testing"
	"time"
)

const patience = 10 * time.Second

func loopback(t *testing.T) net.PacketConn {
	t.Helper()
	conn, err := net.ListenPacket("udp", "127.0.0.1:0")
	ok(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	return conn
}

func wrapped(t *testing.T, link Link) *Conn {
	conn := Wrap(loopback(t), link, 1)
	t.Cleanup(func() { _ = conn.Close() })
	return conn
}

func write(t *testing.T, from, to net.PacketConn, text string) {
	t.Helper()
	_, err := from.WriteTo([]byte(text), to.LocalAddr())
	ok(t, err)
}

func read(t *testing.T, conn, from net.PacketConn) string {
	t.Helper()
	ok(t, conn.SetReadDeadline(time.Now().Add(patience)))
	buffer := make([]byte, 100)
	n, addr, err := conn.ReadFrom(buffer)
	ok(t, err)
	equal(t, "sender", addr.String(), from.LocalAddr().String())
	return string(buffer[:n])
}

func TestConnDelaysBothWays(t *testing.T) {
	conn, plain := wrapped(t, Link{Up: Settings{Delay: 10 * ms}, Down: Settings{Delay: 20 * ms}}), loopback(t)
	start := time.Now()
	write(t, conn, plain, "ping")
	equal(t, "sent", read(t, plain, conn), "ping")
	equal(t, "held on the way up", time.Since(start) >= 10*ms, true)
	write(t, plain, conn, "pong!")
	equal(t, "received", read(t, conn, plain), "pong!")
	equal(t, "held on the way down", time.Since(start) >= 30*ms, true)
	equal(t, "counters", conn.Stats(), Stats{Up: Counters{Packets: 1, Bytes: 4}, Down: Counters{Packets: 1, Bytes: 5}})
}

func TestConnChangesItsLink(t *testing.T) {
	conn, plain := wrapped(t, Link{Up: Settings{Loss: hundredPercent}}), loopback(t)
	write(t, conn, plain, "lost")
	wantError(t, conn.SetLink(Link{Up: Settings{Loss: -1}}), "negative")
	ok(t, conn.SetLink(Link{Up: Settings{Duplicate: hundredPercent}}))
	write(t, conn, plain, "twice")
	equal(t, "received", read(t, plain, conn)+read(t, plain, conn), "twicetwice")
	_, err := conn.WriteTo(nil, &net.TCPAddr{})
	ok(t, err)
	equal(t, "drops", conn.Stats().Up.Dropped, Drops{Loss: 1, Socket: 2})
}

func TestConnDeadlinesAndClose(t *testing.T) {
	conn := wrapped(t, Link{})
	ok(t, conn.SetDeadline(time.Now().Add(5*ms)))
	_, _, err := conn.ReadFrom(nil)
	timeout, isNetError := errors.AsType[net.Error](err)
	equal(t, "a read past its deadline", errors.Is(err, os.ErrDeadlineExceeded) && isNetError && timeout.Timeout(), true)

	ok(t, conn.SetDeadline(time.Time{}))
	ended := make(chan error)
	go func() {
		_, _, err := conn.ReadFrom(nil)
		ended <- err
	}()
	ok(t, conn.Close())
	_, err = conn.WriteTo(nil, conn.LocalAddr())
	for _, err := range []error{<-ended, err, conn.Close(), conn.SetLink(Link{})} {
		equal(t, "closed", errors.Is(err, net.ErrClosed), true)
	}
}

func TestConnSendsItsLastWords(t *testing.T) {
	conn, plain := wrapped(t, Link{Up: Settings{Delay: 20 * ms}}), loopback(t)
	write(t, conn, plain, "bye")
	ok(t, conn.Close())
	equal(t, "received", read(t, plain, conn), "bye")
}

func TestConnBoundsItsMemory(t *testing.T) {
	conn, plain := wrapped(t, Link{Up: Settings{Delay: maxDelay}}), loopback(t)
	const count, size = 1100, 65_000
	payload := string(make([]byte, size))
	for range count {
		write(t, conn, plain, payload)
	}
	ok(t, conn.Close())
	const held = maxInside/(size+packetOverhead) + 1
	equal(t, "drops", conn.Stats().Up.Dropped, Drops{Queue: count - held, Socket: held})
}

func TestAlarms(t *testing.T) {
	for _, a := range []alarm{newAlarm(), newTimerAlarm()} {
		start := time.Now()
		a.set(time.Hour)
		a.set(5 * ms)
		equal(t, "rang, and not early", a.wait() && time.Since(start) >= 5*ms, true)
		a.set(-1)
		equal(t, "rang for a time in the past", a.wait(), true)
		a.close()
		equal(t, "rang when closed", a.wait(), false)
	}
}

func TestWrapOnAConnectedSocket(t *testing.T) {
	server := loopback(t)
	dialed, err := net.DialUDP("udp", nil, server.LocalAddr().(*net.UDPAddr))
	ok(t, err)
	conn := Wrap(dialed, Link{}, 1)
	defer func() { ok(t, conn.Close()) }()

	write(t, conn, server, "by address")
	equal(t, "sent", read(t, server, conn), "by address")
	_, err = conn.WriteTo([]byte("with none"), nil)
	ok(t, err)
	equal(t, "sent", read(t, server, conn), "with none")
	write(t, server, conn, "pong")
	equal(t, "received", read(t, conn, server), "pong")

	_, err = conn.WriteTo([]byte("astray"), loopback(t).LocalAddr())
	equal(t, "another address is refused", errors.Is(err, net.ErrWriteToConnected), true)
}
