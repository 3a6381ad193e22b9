package proxy

import (
	"net"
	"net/netip"
	"os"
	"os/exec"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

// inOwnNetwork runs the test again in a new network namespace that has only
// loopback. It reports whether the caller is that second run.
func inOwnNetwork(t *testing.T) bool {
	const marker = "TREADLAB_TEST_IN_NAMESPACE"
	if os.Getenv(marker) != "" {
		fd, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
		ok(t, err)
		lo, err := unix.NewIfreq("lo")
		ok(t, err)
		lo.SetUint16(unix.IFF_UP)
		err = unix.IoctlIfreq(fd, unix.SIOCSIFFLAGS, lo)
		ok(t, unix.Close(fd))
		if err != nil {
			os.Exit(deniedExit)
		}
		return true
	}
	child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), marker+"=1")
	child.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNET,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
	}
	output, err := child.CombinedOutput()
	switch {
	case child.ProcessState == nil, child.ProcessState.ExitCode() == deniedExit:
		t.Skipf("needs a network namespace: %v", err)
	case err != nil:
		t.Errorf("%v:\n%s", err, output)
	}
	return false
}

// deniedExit says that a namespace was made but may not be set up, as under AppArmor.
const deniedExit = 77

func TestAProxyOnAllAddressesAnswersFromTheOneUsed(t *testing.T) {
	if !inOwnNetwork(t) {
		return
	}
	server := listen(t)
	p, err := Start(Config{Listen: "0.0.0.0:0", To: server.addr().String()})
	ok(t, err)
	defer func() { ok(t, p.Close()) }()
	at := func(ip string) netip.AddrPort { return netip.AddrPortFrom(netip.MustParseAddr(ip), p.Addr().Port()) }

	for _, ip := range []string{"127.0.0.2", "127.0.0.1", "127.9.9.9"} {
		conn, err := net.DialUDP("udp", nil, net.UDPAddrFromAddrPort(at(ip)))
		ok(t, err)
		_, err = conn.Write([]byte("ping"))
		ok(t, err)
		server.send(server.expect("ping"), "pong")
		equal(t, "the answer's source", unmap(socket{conn, t}.expect("pong")), at(ip))
		ok(t, conn.Close())
	}

	seeker := listen(t)
	seeker.send(at("127.255.255.255"), "anyone?")
	server.send(server.expect("anyone?"), "here")
	equal(t, "the source of the answer to a broadcast", seeker.expect("here"), at("127.0.0.1"))
}
