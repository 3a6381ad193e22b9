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
	"path/filepath"
	"regexp"
	"runtime"
	"unsafe"

	"github.com/vishvananda/netlink"
	"golang.org/x/sys/unix"

	"github.com/treadlab/treadlab/netsim"
)

// This file runs in a keeper, and changes only the keeper's own namespaces.

const interfaceName = "eth0"

func setUpMachine(name string) (a answer, err error) {
	if err := setUpFiles(); err != nil {
		return a, err
	}
	if err := unix.Sethostname([]byte(name[:min(len(name), 64)])); err != nil {
		return a, os.NewSyscallError("sethostname", err)
	}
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

// setUpFiles gives the machine its own /proc, and has it look up names with the lab alone.
func setUpFiles() error {
	if err := mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE); err != nil {
		return err
	}
	switches, _ := os.ReadFile("/etc/nsswitch.conf") // without one, the defaults are right
	// The new files live in memory that is mounted for a moment where nothing will miss it.
	const scratch = "/proc"
	if err := mount("tmpfs", scratch, "tmpfs", 0); err != nil {
		return err
	}
	for path, text := range map[string]string{
		"/etc/hosts":           "127.0.0.1 localhost\n",
		"/etc/resolv.conf":     "nameserver 127.0.0.1\n",
		"/etc/nsswitch.conf":   regexp.MustCompile(`(?m)^\s*hosts:.*`).ReplaceAllString(string(switches), "hosts: files dns"),
		"/var/run/nscd/socket": "", // this daemon would look names up outside
	} {
		source := filepath.Join(scratch, filepath.Base(path))
		if err := os.WriteFile(source, []byte(text), 0o644); err != nil {
			return err
		}
		if err := mount(source, path, "", unix.MS_BIND); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	if err := unix.Unmount(scratch, unix.MNT_DETACH); err != nil {
		return os.NewSyscallError("umount", err)
	}
	return mount("proc", "/proc", "proc", unix.MS_NOSUID|unix.MS_NODEV|unix.MS_NOEXEC)
}

func mount(source, target, kind string, flags uintptr) error {
	if err := unix.Mount(source, target, kind, flags, ""); err != nil {
		return &fs.PathError{Op: "mount", Path: target, Err: err}
	}
	return nil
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
