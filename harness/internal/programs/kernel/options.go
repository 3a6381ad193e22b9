//go:build linux

package kernel

import (
	"slices"

	"golang.org/x/sys/unix"
)

// An Option is one of setsockopt's.
type Option struct{ Level, Name int }

var (
	reuseAddr     = Option{unix.SOL_SOCKET, unix.SO_REUSEADDR}
	reusePort     = Option{unix.SOL_SOCKET, unix.SO_REUSEPORT}
	mayBroadcast  = Option{unix.SOL_SOCKET, unix.SO_BROADCAST}
	keepAlive     = Option{unix.SOL_SOCKET, unix.SO_KEEPALIVE}
	linger        = Option{unix.SOL_SOCKET, unix.SO_LINGER}
	sendBuffer    = Option{unix.SOL_SOCKET, unix.SO_SNDBUF}
	receiveBuffer = Option{unix.SOL_SOCKET, unix.SO_RCVBUF}
	pendingError  = Option{unix.SOL_SOCKET, unix.SO_ERROR}
	socketType    = Option{unix.SOL_SOCKET, unix.SO_TYPE}
	protocolOf    = Option{unix.SOL_SOCKET, unix.SO_PROTOCOL}
	familyOf      = Option{unix.SOL_SOCKET, unix.SO_DOMAIN}
	isListening   = Option{unix.SOL_SOCKET, unix.SO_ACCEPTCONN}

	wantsInfo     = Option{unix.IPPROTO_IP, unix.IP_PKTINFO}
	wantsTTL      = Option{unix.IPPROTO_IP, unix.IP_RECVTTL}
	wantsTOS      = Option{unix.IPPROTO_IP, unix.IP_RECVTOS}
	wantsErrors   = Option{unix.IPPROTO_IP, unix.IP_RECVERR}
	fragmenting   = Option{unix.IPPROTO_IP, unix.IP_MTU_DISCOVER}
	timeToLive    = Option{unix.IPPROTO_IP, unix.IP_TTL}
	multicastTTL  = Option{unix.IPPROTO_IP, unix.IP_MULTICAST_TTL}
	multicastLoop = Option{unix.IPPROTO_IP, unix.IP_MULTICAST_LOOP}
	multicastAll  = Option{unix.IPPROTO_IP, unix.IP_MULTICAST_ALL}

	v6Only         = Option{unix.IPPROTO_IPV6, unix.IPV6_V6ONLY}
	multicastLoop6 = Option{unix.IPPROTO_IPV6, unix.IPV6_MULTICAST_LOOP}
	wantsInfo6     = Option{unix.IPPROTO_IPV6, unix.IPV6_RECVPKTINFO}
	wantsHops      = Option{unix.IPPROTO_IPV6, unix.IPV6_RECVHOPLIMIT}
	wantsTClass    = Option{unix.IPPROTO_IPV6, unix.IPV6_RECVTCLASS}

	noDelay      = Option{unix.IPPROTO_TCP, unix.TCP_NODELAY}
	quickAck     = Option{unix.IPPROTO_TCP, unix.TCP_QUICKACK}
	keepIdle     = Option{unix.IPPROTO_TCP, unix.TCP_KEEPIDLE}
	keepInterval = Option{unix.IPPROTO_TCP, unix.TCP_KEEPINTVL}
	keepCount    = Option{unix.IPPROTO_TCP, unix.TCP_KEEPCNT}
	userTimeout  = Option{unix.IPPROTO_TCP, unix.TCP_USER_TIMEOUT}
)

// A rule says what an option takes: a number within bounds, or so many bytes, or else on and off.
type rule struct{ initial, least, most, size int }

const (
	defaultBuffer = 212992
	maxBuffer     = 4 << 20
)

// rules has the options that are modelled, and those that can make no difference here.
var rules = map[Option]rule{
	reuseAddr: {}, reusePort: {}, mayBroadcast: {}, keepAlive: {}, linger: {size: 8},
	sendBuffer: {initial: defaultBuffer, least: 4608}, receiveBuffer: {initial: defaultBuffer, least: 2304},
	// The driver, which does the waiting, heeds these two.
	{unix.SOL_SOCKET, unix.SO_RCVTIMEO}: {size: 16}, {unix.SOL_SOCKET, unix.SO_SNDTIMEO}: {size: 16},
	{unix.SOL_SOCKET, unix.SO_PRIORITY}: {size: 4},

	wantsInfo: {}, wantsTTL: {}, wantsTOS: {}, wantsErrors: {}, fragmenting: {initial: unix.IP_PMTUDISC_WANT, most: unix.IP_PMTUDISC_OMIT},
	timeToLive: {initial: 64, least: 1, most: 255}, {unix.IPPROTO_IP, unix.IP_TOS}: {size: 4},
	multicastTTL: {initial: 1, most: 255}, multicastLoop: {initial: 1}, multicastAll: {initial: 1},

	v6Only: {}, wantsInfo6: {}, wantsHops: {}, wantsTClass: {},
	{unix.IPPROTO_IPV6, unix.IPV6_TCLASS}: {size: 4}, {unix.IPPROTO_IPV6, unix.IPV6_MTU_DISCOVER}: {size: 4}, {unix.IPPROTO_IPV6, unix.IPV6_DONTFRAG}: {},
	{unix.IPPROTO_IPV6, unix.IPV6_UNICAST_HOPS}: {size: 4}, {unix.IPPROTO_IPV6, unix.IPV6_MULTICAST_HOPS}: {size: 4},
	{unix.IPPROTO_IPV6, unix.IPV6_MULTICAST_IF}: {size: 4}, multicastLoop6: {initial: 1},

	noDelay: {}, quickAck: {initial: 1}, userTimeout: {most: 1<<31 - 1},
	keepIdle: {initial: 7200, least: 1, most: 32767}, keepInterval: {initial: 75, least: 1, most: 32767}, keepCount: {initial: 9, least: 1, most: 127},
}

// unmodelledNames are for warnings.
var unmodelledNames = map[Option]string{
	{unix.SOL_SOCKET, unix.SO_BINDTODEVICE}: "SO_BINDTODEVICE", {unix.SOL_SOCKET, unix.SO_RCVLOWAT}: "SO_RCVLOWAT",
	{unix.SOL_SOCKET, unix.SO_TIMESTAMP}: "SO_TIMESTAMP", {unix.SOL_SOCKET, unix.SO_TIMESTAMPNS}: "SO_TIMESTAMPNS",
	{unix.IPPROTO_TCP, unix.TCP_CORK}: "TCP_CORK", {unix.IPPROTO_TCP, unix.TCP_MAXSEG}: "TCP_MAXSEG", {unix.IPPROTO_TCP, unix.TCP_INFO}: "TCP_INFO",
	{unix.IPPROTO_TCP, unix.TCP_DEFER_ACCEPT}: "TCP_DEFER_ACCEPT", {unix.IPPROTO_TCP, unix.TCP_FASTOPEN}: "TCP_FASTOPEN",
	{unix.IPPROTO_TCP, unix.TCP_CONGESTION}: "TCP_CONGESTION", {unix.IPPROTO_TCP, unix.TCP_NOTSENT_LOWAT}: "TCP_NOTSENT_LOWAT",
	{unix.IPPROTO_IP, unix.IP_ADD_SOURCE_MEMBERSHIP}: "IP_ADD_SOURCE_MEMBERSHIP", {unix.IPPROTO_IP, unix.IP_MTU}: "IP_MTU",
}

func (s *socket) warnOf(o Option) {
	if name := unmodelledNames[o]; name != "" {
		s.warn("it used the socket option %s, which has no effect in virtual time", name)
	} else {
		s.warn("it used socket option %d of level %d, which has no effect in virtual time", o.Name, o.Level)
	}
}

func (s *socket) number(o Option) int {
	if value := s.options[o]; len(value) >= 4 {
		return int(int32(le.Uint32(value)))
	}
	return rules[o].initial
}

func (s *socket) isOn(o Option) bool { return s.number(o) != 0 }

// refusesOffload makes libraries send and take one datagram at a time.
func (s *socket) refusesOffload(o Option) bool {
	refused := o.Level == unix.IPPROTO_UDP && s.stream == nil
	if refused {
		s.warn("it asked for one of UDP's own options, such as UDP_SEGMENT or UDP_GRO, which virtual time refuses")
	}
	return refused
}

func (s *socket) hasLevel(o Option) bool {
	return o.Level == unix.SOL_SOCKET || o.Level == unix.IPPROTO_IP || o.Level == unix.IPPROTO_IPV6 && s.family == unix.AF_INET6 || o.Level == unix.IPPROTO_TCP && s.stream != nil
}

func (s *socket) SetOption(o Option, value []byte) Errno {
	if o.Level == unix.SOL_SOCKET && o.Name == unix.SO_RCVBUFFORCE || o.Level == unix.SOL_SOCKET && o.Name == unix.SO_SNDBUFFORCE {
		return unix.EPERM
	}
	if o.Level == unix.IPPROTO_IP && len(value) > 0 && len(value) < 4 { // these may be one byte
		value = number(int(value[0]))
	}
	r, known := rules[o]
	switch {
	case s.refusesOffload(o), !s.hasLevel(o), slices.Contains([]Option{pendingError, socketType, protocolOf, familyOf, isListening}, o):
		return unix.ENOPROTOOPT
	case !known:
		s.warnOf(o)
		s.options[o] = slices.Clone(value)
		return 0
	case len(value) < max(r.size, 4), o == v6Only && s.claim != nil:
		return unix.EINVAL
	case r.size > 0:
		if (o == Option{unix.IPPROTO_IP, unix.IP_TOS} || o == Option{unix.IPPROTO_IPV6, unix.IPV6_TCLASS}) && le.Uint32(value) != 0 {
			s.warn("it set a socket's type of service, which the lab's packets do not carry")
		}
		s.options[o] = slices.Clone(value[:r.size])
		return 0
	}
	n := int(int32(le.Uint32(value)))
	switch {
	case o == sendBuffer || o == receiveBuffer:
		n = max(2*int(min(uint32(n), maxBuffer)), r.least)
	case n == -1 && (o == timeToLive || o == multicastTTL):
		n = r.initial
	case r.most == 0 && n != 0:
		n = 1
	case n < r.least || n > r.most:
		return unix.EINVAL
	case o == timeToLive && n < 16:
		s.warn("it set IP_TTL to %d, and the lab's routers count no hops", n)
	}
	if n != 0 && slices.Contains([]Option{wantsTTL, wantsTOS, wantsHops, wantsTClass}, o) {
		s.warn("it asked for the TTL or the ECN of what it receives, which the lab's packets do not carry")
	}
	s.wantsControl = s.wantsControl || slices.Contains([]Option{wantsInfo, wantsInfo6, wantsTTL, wantsTOS, wantsHops, wantsTClass}, o)
	s.options[o] = number(n)
	return 0
}

func (s *socket) Option(o Option) ([]byte, Errno) {
	kind, protocol := unix.SOCK_DGRAM, unix.IPPROTO_UDP
	if s.stream != nil {
		kind, protocol = unix.SOCK_STREAM, unix.IPPROTO_TCP
	}
	switch o {
	case pendingError:
		return number(int(s.takeError())), 0
	case socketType:
		return number(kind), 0
	case protocolOf:
		return number(protocol), 0
	case familyOf:
		return number(s.family), 0
	case isListening:
		if s.stream != nil && s.stream.listening {
			return number(1), 0
		}
		return number(0), 0
	}
	r, known := rules[o]
	switch {
	case s.refusesOffload(o):
		return nil, unix.ENOPROTOOPT
	case !s.hasLevel(o) && s.family == unix.AF_INET:
		return nil, unix.EOPNOTSUPP
	case !s.hasLevel(o):
		return nil, unix.ENOPROTOOPT
	case s.options[o] != nil:
		return s.options[o], 0
	case !known:
		s.warnOf(o)
	case r.size > 0:
		return make([]byte, r.size), 0
	}
	return number(r.initial), 0
}

func (s *socket) refuseIoctl(request uint) (int, Errno) {
	s.warn("it tried ioctl %#x on a socket, which a program in virtual time cannot do", request)
	return 0, unix.ENOTTY
}

// checkFlags tells of flags that have no effect.
func (s *socket) checkFlags(flags int) {
	const known = unix.MSG_DONTWAIT | unix.MSG_PEEK | unix.MSG_TRUNC | unix.MSG_WAITALL | unix.MSG_NOSIGNAL | unix.MSG_CMSG_CLOEXEC | unix.MSG_CONFIRM | unix.MSG_EOR
	if flags&^known != 0 {
		s.warn("it sent or received with the flags %#x (such as MSG_OOB, MSG_MORE or MSG_ERRQUEUE), which have no effect in virtual time", flags&^known)
	}
}
