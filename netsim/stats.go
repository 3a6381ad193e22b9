package netsim

// Stats is what a link has done so far.
type Stats struct {
	Up   Counters `json:"up"`
	Down Counters `json:"down"`
}

// Counters is what one direction of a link has done so far.
type Counters struct {
	// Packets and Bytes count what came out at the far end, copies included.
	// Traffic inside a LAN does not cross the link, and is not among them.
	Packets uint64 `json:"packets"`
	Bytes   uint64 `json:"bytes"`

	Duplicated uint64 `json:"duplicated"`
	Reordered  uint64 `json:"reordered"` // came out after a later datagram
	Corrupted  uint64 `json:"corrupted"`

	Dropped Drops `json:"dropped"`
}

// Drops counts datagrams that never arrived. Each is counted once, by its cause.
type Drops struct {
	Loss  uint64 `json:"loss"`
	Queue uint64 `json:"queue"`
	MTU   uint64 `json:"mtu"`
	// NAT counts under Down what the host's router kept out. A datagram for a
	// port that the router never mapped is counted for the LAN's first host.
	NAT uint64 `json:"nat"`
	// Partition and Filter count under the sender's Up.
	Partition uint64 `json:"partition"`
	Filter    uint64 `json:"filter"`
	// NoListener counts under Up what was sent to an address that no host has,
	// and under Down what came for a port that is not open.
	NoListener uint64 `json:"no_listener"`
	// Socket counts what was sent on a closed [Socket]. For a [Conn] it counts
	// what the real socket would not send, and what was on its way at the close.
	Socket uint64 `json:"socket"`
}

// Total is the sum over all causes.
func (d Drops) Total() uint64 {
	return d.Loss + d.Queue + d.MTU + d.NAT + d.Partition + d.Filter + d.NoListener + d.Socket
}
