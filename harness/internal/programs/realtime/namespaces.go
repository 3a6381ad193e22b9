//go:build linux

package realtime

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/netip"
	"os"
	"runtime"
	"unsafe"

	"github.com/vishvananda/netlink"
	"golang.org/x/sys/unix"

	"github.com/treadlab/treadlab/harness/internal/programs/namespaces"
	"github.com/treadlab/treadlab/netsim"
)

// This file runs in a keeper, and changes only the keeper's own namespaces.

const interfaceName = "eth0"

func setUpMachine(l namespaces.Layout) (a answer, err error) {
	if err := namespaces.Enter(l); err != nil {
		return a, err
	}
	_ = os.Chdir(l.Home) // a program that needs the folder names it, and fails then
	for setting, value := range map[string]string{
		"ipv4/ip_unprivileged_port_start": "0", // a server may have port 80
		"ipv4/icmp_ratemask":              "0", // every datagram for a closed port is reported, and so counted; netsim limits the rate
		"ipv6/conf/default/disable_ipv6":  "1", // netsim has none; ::1 still works
	} {
		if err := os.WriteFile("/proc/sys/net/"+setting, []byte(value), 0); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return a, err
		}
	}
	wire, err := makeWire()
	if err != nil {
		return a, err
	}
	if a.Hardware, err = setUpInterfaces(); err != nil {
		return a, err
	}
	conn, err := net.ListenUDP("udp4", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1), Port: 53})
	if err != nil {
		return a, err
	}
	defer func() { _ = conn.Close() }()
	names, err := conn.File()
	a.files = []*os.File{wire, names}
	return a, err
}

// makeWire makes the machine's interface, and opens its far end. That end is in one more
// network namespace, where programs cannot see it, and which only the socket keeps alive.
func makeWire() (wire *os.File, err error) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		runtime.LockOSThread() // for good, so that the thread ends with the goroutine
		if err = os.NewSyscallError("unshare", unix.Unshare(unix.CLONE_NEWNET)); err == nil {
			wire, err = openFarEnd()
		}
	}()
	<-done
	return wire, err
}

func openFarEnd() (*os.File, error) {
	far := netlink.NewVeth(netlink.NewLinkAttrs())
	far.Name, far.MTU, far.Flags = "lab", mtu, net.FlagUp
	far.PeerName, far.PeerNamespace = interfaceName, netlink.NsPid(os.Getpid())
	if err := netlink.LinkAdd(far); err != nil {
		return nil, fmt.Errorf("cannot make a veth pair, for which `sudo modprobe veth` may be needed: %w", err)
	}
	fd, err := unix.Socket(unix.AF_PACKET, unix.SOCK_RAW|unix.SOCK_NONBLOCK|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, os.NewSyscallError("socket(AF_PACKET)", err)
	}
	ipv4 := binary.NativeEndian.Uint16([]byte{0x08, 0x00})
	err = errors.Join(
		unix.SetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_RCVBUF, 8<<20), // Linux cuts this down to its own limit
		unix.Bind(fd, &unix.SockaddrLinklayer{Protocol: ipv4, Ifindex: far.Index}),
	)
	return os.NewFile(uintptr(fd), "wire"), err
}

func setUpInterfaces() (net.HardwareAddr, error) {
	loopback, loopbackErr := netlink.LinkByName("lo")
	link, err := netlink.LinkByName(interfaceName)
	if err := errors.Join(loopbackErr, err); err != nil {
		return nil, err
	}
	return link.Attrs().HardwareAddr, errors.Join(netlink.LinkSetUp(loopback), netlink.LinkSetARPOff(link), turnOffOffload(), netlink.LinkSetUp(link))
}

// turnOffOffload makes Linux cut its TCP segments to size itself, so that each takes its own
// chance of loss. An interface that does no checksums is given no segmentation to do either.
func turnOffOffload() error {
	fd, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return os.NewSyscallError("socket", err)
	}
	defer func() { _ = unix.Close(fd) }()
	ifreq := struct {
		name  [unix.IFNAMSIZ]byte
		value *[2]uint32
		_     [16]byte
	}{value: &[2]uint32{unix.ETHTOOL_STXCSUM, 0}}
	copy(ifreq.name[:], interfaceName)
	if _, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(fd), unix.SIOCETHTOOL, uintptr(unsafe.Pointer(&ifreq))); errno != 0 {
		return os.NewSyscallError("ethtool", errno)
	}
	return nil
}

// setAddress makes addr the interface's only address, and routes everything through it.
func setAddress(addr netip.Addr) error {
	link, err := netlink.LinkByName(interfaceName)
	if err != nil {
		return err
	}
	old, err := netlink.AddrList(link, netlink.FAMILY_V4)
	if err != nil || len(old) > 0 && old[0].IP.Equal(addr.AsSlice()) {
		return err
	}
	for _, a := range old {
		if err := netlink.AddrDel(link, &a); err != nil {
			return err
		}
	}
	own := &net.IPNet{IP: addr.AsSlice(), Mask: net.CIDRMask(netsim.SubnetBits, 32)}
	if err := netlink.AddrAdd(link, &netlink.Addr{IPNet: own, Flags: unix.IFA_F_NOPREFIXROUTE}); err != nil {
		return err
	}
	// The route names Linux's usual congestion control, so that a machine's own choice changes no test.
	everywhere := &net.IPNet{IP: net.IPv4zero, Mask: net.CIDRMask(0, 32)}
	return netlink.RouteReplace(&netlink.Route{LinkIndex: link.Attrs().Index, Dst: everywhere, Scope: netlink.SCOPE_LINK, Congctl: "cubic", AdvMSS: 1460})
}
