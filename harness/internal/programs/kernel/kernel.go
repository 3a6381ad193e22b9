//go:build linux

package kernel

import (
	"encoding/binary"
	"fmt"
	"net/netip"

	"golang.org/x/sys/unix"

	"github.com/treadlab/treadlab/internal/tcp"
	"github.com/treadlab/treadlab/netsim"
)

// An Errno is 0 for success.
type Errno = unix.Errno

var le = binary.LittleEndian

// A Kernel is one machine's. It outlives the machine's processes, as TCP's connections do.
type Kernel struct {
	pacing
	network  *netsim.Network
	host     *netsim.Host
	tcp      *tcp.Stack
	tell     func(text string)
	addr     netip.Addr // of eth0, as last seen
	seed     uint64
	claims   map[portID][]*claim // the newest first
	lastPort int
	connects int                // of UDP sockets, so far
	members  map[membership]int // how many sockets have joined

	foresights int
}

// New takes over a host's ports. It tells warn of what it drops, or does not model.
func New(network *netsim.Network, host *netsim.Host, seed uint64, warn func(text string)) *Kernel {
	k := &Kernel{network: network, host: host, tell: warn, addr: host.Addr(), seed: seed, claims: map[portID][]*claim{}, lastPort: int(seed % ephemerals), members: map[membership]int{}}
	k.tcp = tcp.New(network, host, k.incoming)
	host.Attach((*wire)(k))
	return k
}

func (k *Kernel) warn(format string, args ...any) { k.tell(fmt.Sprintf(format, args...)) }

// Events are those of poll and epoll.
type Events uint32

const (
	readable  Events = unix.EPOLLIN | unix.EPOLLRDNORM
	writable  Events = unix.EPOLLOUT | unix.EPOLLWRNORM
	failed    Events = unix.EPOLLERR
	hungUp    Events = unix.EPOLLHUP
	readEnded Events = unix.EPOLLRDHUP
	anything         = ^Events(0)
)

// A File is a [Socket] or an [*Epoll].
type File interface {
	Events() Events
	// Watch has changed called whenever the file's state may have changed, except by a send or a
	// receive of its own. Its argument says which waiters Linux would wake, and may be none.
	Watch(changed func(woken Events))
	// Close is for when its last descriptor is closed.
	Close()
	watched() *watchers
}

// A Socket has a method for each system call. Flags are MSG_ flags, with MSG_DONTWAIT if the descriptor does not block.
type Socket interface {
	File
	Bind(Sockaddr) Errno
	Connect(Sockaddr) Errno
	Listen(backlog int) Errno
	Accept() (Socket, Sockaddr, Errno)
	Shutdown(how int) Errno
	Name() Sockaddr
	PeerName() (Sockaddr, Errno)
	SetOption(Option, []byte) Errno
	Option(Option) ([]byte, Errno)
	// Ioctl is for the requests that give a number.
	Ioctl(request uint) (int, Errno)
	Send(Message) (int, Errno)
	// Receive gives a message that is valid until the next call or until the network runs, and the call's result.
	Receive(size, controlSize, flags int) (Message, int, Errno)

	Forecast
}

// A Forecast lets a driver answer the commonest calls by itself, and make them later.
// It holds until the socket's watcher is called, or a call other than those is made.
type Forecast interface {
	// Foresee gives what Receive would, with no flags and no limit, once so many more datagrams or
	// bytes of a stream have been taken. The Errno is EAGAIN if it would wait, and some other if only Receive can tell.
	Foresee(taken int) (Message, Errno)
	// Room is how many bytes a stream would take, with no effect on any other socket. A datagram socket
	// has some unless its next send would fail.
	Room() int
	// Repeatable reports whether a datagram that was just sent could be sent again in that way, with other data that fits in a packet.
	Repeatable(Message) bool
}

// A Message is what sendmsg takes, and what recvmsg gives.
type Message struct {
	Addr          Sockaddr
	Control, Data []byte
	Flags         int
}

// Open is socket(2). The kind has no flags.
func (k *Kernel) Open(family, kind, protocol int) (Socket, Errno) {
	isInternet := family == unix.AF_INET || family == unix.AF_INET6
	switch {
	case isInternet && kind == unix.SOCK_STREAM && (protocol == 0 || protocol == unix.IPPROTO_TCP):
		return k.newStream(family), 0
	case isInternet && kind == unix.SOCK_DGRAM && (protocol == 0 || protocol == unix.IPPROTO_UDP):
		return k.newDatagramSocket(family), 0
	case isInternet && protocol == unix.IPPROTO_MPTCP: // callers go on with TCP
		return nil, unix.EPROTONOSUPPORT
	case family == unix.AF_NETLINK && protocol == unix.NETLINK_ROUTE:
		return &netlinkSocket{k.newDatagramSocket(family)}, 0
	}
	k.warn("it tried to open a socket that is neither UDP nor TCP (family %d, type %d), which a program in virtual time cannot do", family, kind)
	return nil, unix.EAFNOSUPPORT
}

func number(n int) []byte { return le.AppendUint32(nil, uint32(n)) }
