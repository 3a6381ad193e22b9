package proxy

import (
	"encoding/binary"
	"net/netip"
	"slices"
	"testing"
	"time"

	"github.com/treadlab/treadlab/netsim"
)

// transit sends count small datagrams at a steady pace, and gives the times
// that those which arrived took, sorted, and how long the sending took.
func transit(client, server socket, to netip.AddrPort, count int, gap, linger time.Duration) ([]time.Duration, time.Duration) {
	start, result := time.Now(), make(chan []time.Duration)
	ok(server.t, server.SetReadBuffer(socketBuffer))
	ok(server.t, server.SetReadDeadline(time.Time{}))
	go func() {
		took, buffer := make([]time.Duration, 0, count), make([]byte, 100)
		for len(took) < count {
			if _, err := server.Read(buffer); err != nil {
				break
			}
			took = append(took, time.Since(start)-time.Duration(binary.BigEndian.Uint64(buffer)))
		}
		slices.Sort(took)
		result <- took
	}()
	payload := make([]byte, 64)
	for i := range count {
		time.Sleep(time.Duration(i)*gap - time.Since(start))
		binary.BigEndian.PutUint64(payload, uint64(time.Since(start)))
		_, err := client.WriteToUDPAddrPort(payload, to)
		ok(client.t, err)
	}
	sending := time.Since(start)
	ok(server.t, server.SetReadDeadline(time.Now().Add(linger)))
	return <-result, sending
}

func milliseconds(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

// BenchmarkDelay reports by how much a trip through the proxy, less a direct
// one, exceeds the delay that was set.
func BenchmarkDelay(b *testing.B) {
	for _, text := range []string{"0ms", "1ms", "5ms", "30ms", "200ms"} {
		b.Run(text, func(b *testing.B) {
			const count, gap = 300, 3700 * time.Microsecond
			var link netsim.Link
			ok(b, link.Set("delay", text))
			client, server := listen(b), listen(b)
			p := start(b, server.addr(), Config{Link: link})
			direct, _ := transit(client, server, server.addr(), count/10, gap, patience)
			var took []time.Duration
			for b.Loop() {
				took, _ = transit(client, server, p.Addr(), count, gap, patience)
			}
			expected := link.Up.Delay + direct[len(direct)/2]
			b.ReportMetric(milliseconds(took[len(took)/2]-expected), "median-error-ms")
			b.ReportMetric(milliseconds(took[len(took)*99/100]-expected), "p99-error-ms")
			b.ReportMetric(0, "ns/op")
		})
	}
}

// BenchmarkLoad sends 30,000 datagrams a second for three seconds.
func BenchmarkLoad(b *testing.B) {
	for _, text := range []string{"0ms", "30ms"} {
		b.Run(text, func(b *testing.B) {
			const perSecond, count = 30_000, 90_000
			var link netsim.Link
			ok(b, link.Set("delay", text))
			client, server := listen(b), listen(b)
			p := start(b, server.addr(), Config{Link: link})
			for b.Loop() {
				took, sending := transit(client, server, p.Addr(), count, time.Second/perSecond, time.Second)
				b.ReportMetric(count/sending.Seconds(), "datagrams/s")
				b.ReportMetric(float64(count-len(took)), "lost")
				b.ReportMetric(milliseconds(took[len(took)/2]-link.Up.Delay), "median-extra-ms")
			}
			b.ReportMetric(0, "ns/op")
		})
	}
}
