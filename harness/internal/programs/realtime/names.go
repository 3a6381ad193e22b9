//go:build linux

package realtime

import (
	"net"
	"net/netip"

	"github.com/treadlab/treadlab/harness/internal/programs/namespaces"
)

// serveNames is a machine's DNS server.
func serveNames(conn net.PacketConn, resolve func(name string) netip.Addr) {
	buffer := make([]byte, 1500)
	for {
		size, from, err := conn.ReadFrom(buffer)
		if err != nil {
			return
		}
		if reply := namespaces.AnswerQuery(buffer[:size], resolve); reply != nil {
			_, _ = conn.WriteTo(reply, from) // the asker may have gone
		}
	}
}
