package netsim

// A Delivery is a packet that has reached a host. Its Payload is valid only in the tap's call.
type Delivery struct {
	From, To *Host
	// Payload has a TCP segment's header too.
	Payload []byte
	// TCP marks a segment, Refusal ICMP's "port unreachable", and ToAll a broadcast or a multicast.
	TCP, Refusal, ToAll bool
}

// SetTap has tap see each packet that is delivered, just before its receiver does. A nil tap removes it.
func (n *Network) SetTap(tap func(Delivery)) { n.tap = tap }
