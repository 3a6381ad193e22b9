//go:build linux

package realtime

import (
	"net"
	"net/netip"

	"golang.org/x/net/dns/dnsmessage"
)

// serveNames is a machine's DNS server. A hosts file would not do, since programs
// cache it, and peers come and move during a test.
func serveNames(conn net.PacketConn, resolve func(name string) netip.Addr) {
	buffer := make([]byte, 1500)
	for {
		size, from, err := conn.ReadFrom(buffer)
		if err != nil {
			return
		}
		var query dnsmessage.Message
		if query.Unpack(buffer[:size]) != nil || query.Response {
			continue
		}
		if reply, err := answerQuery(&query, resolve).Pack(); err == nil {
			_, _ = conn.WriteTo(reply, from) // the asker may have gone
		}
	}
}

func answerQuery(query *dnsmessage.Message, resolve func(name string) netip.Addr) *dnsmessage.Message {
	reply := &dnsmessage.Message{Questions: query.Questions, Header: dnsmessage.Header{
		ID: query.ID, Response: true, Authoritative: true, RecursionDesired: query.RecursionDesired, RecursionAvailable: true,
	}}
	for _, q := range query.Questions {
		switch addr := resolve(q.Name.String()); {
		case !addr.IsValid():
			reply.RCode = dnsmessage.RCodeNameError
		case q.Type == dnsmessage.TypeA:
			reply.Answers = append(reply.Answers, dnsmessage.Resource{
				Header: dnsmessage.ResourceHeader{Name: q.Name, Class: q.Class},
				Body:   &dnsmessage.AResource{A: addr.As4()},
			})
		}
	}
	return reply
}
