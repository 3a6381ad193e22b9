//go:build linux

package namespaces

import (
	"net/netip"

	"golang.org/x/net/dns/dnsmessage"
)

// AnswerQuery is a machine's DNS server, for port 53 of its loopback. It gives nil for what is no query.
// A hosts file would not do, since programs cache it, and peers come and move during a test.
func AnswerQuery(packet []byte, resolve func(name string) netip.Addr) []byte {
	var query dnsmessage.Message
	if query.Unpack(packet) != nil || query.Response {
		return nil
	}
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
	packet, _ = reply.Pack() // what was unpacked can be packed
	return packet
}
