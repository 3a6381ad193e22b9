// Habits does with sockets what games and their libraries do. Its first argument names what.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/signal"
	"strconv"
	"sync"
	"syscall"
	"time"

	"golang.org/x/net/ipv4"
	"golang.org/x/sys/unix"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func result(values ...any) { fmt.Println(append([]any{"result"}, values...)...) }

func cause(err error) any {
	if errno := syscall.Errno(0); errors.As(err, &errno) {
		return errno
	}
	return err
}

func main() {
	map[string]func(arg string){
		"idle": func(string) {}, "quiet": quiet, "refused": refused, "relay": relay, "upload": upload, "flood": flood, "deaf": deaf, "farewell": farewell, "hear": hear,
		"beacon": beacon, "browse": browse, "blocking": blocking, "loop": loop, "edges": edges, "spread": spread, "own": own, "unread": unread, "rare": rare, "plain": plain,
	}[os.Args[1]](append(os.Args, "")[2])
	fmt.Println("up")
	time.Sleep(time.Hour)
}

func listen() net.Listener {
	defer fmt.Println("up")
	return must(net.Listen("tcp", ":3000"))
}

func dial() *net.TCPConn { return must(net.Dial("tcp", "server:3000")).(*net.TCPConn) }

// refused counts how many of ten datagrams are refused.
func refused(string) {
	conn, count := must(net.Dial("udp", "server:3000")), 0
	for range 10 {
		must(conn.Write([]byte("hi")))
		must(0, conn.SetReadDeadline(time.Now().Add(100*time.Millisecond)))
		if _, err := conn.Read(make([]byte, 9)); errors.Is(err, syscall.ECONNREFUSED) {
			count++
		}
	}
	result(count)
}

func quiet(string) {
	defer dial().Close()
	time.Sleep(time.Hour)
}

func relay(string) {
	conn := must(listen().Accept())
	must(io.Copy(conn, conn))
	must(0, conn.Close())
}

func upload(string) {
	data := make([]byte, 3_000_000)
	for i := range data {
		data[i] = byte(i * i >> 5)
	}
	must(0, os.WriteFile("up", data, 0o644))
	conn := dial()
	go func() {
		must(io.Copy(conn, must(os.Open("up"))))
		must(0, conn.CloseWrite())
	}()
	must(io.Copy(must(os.Create("down")), conn))
	result(string(must(os.ReadFile("down"))) == string(data))
}

func deaf(buffer string) {
	config := net.ListenConfig{Control: func(_, _ string, c syscall.RawConn) error {
		return c.Control(func(fd uintptr) {
			if buffer != "" {
				must(0, unix.SetsockoptInt(int(fd), unix.SOL_SOCKET, unix.SO_RCVBUF, must(strconv.Atoi(buffer))))
			}
		})
	}}
	listener := must(config.Listen(context.Background(), "tcp", ":3000"))
	fmt.Println("up")
	defer must(listener.Accept()).Close()
	time.Sleep(time.Hour)
}

// flood says how much it has written when a write has waited for a while.
func flood(buffer string) {
	conn := dial()
	if buffer != "" {
		must(0, conn.SetWriteBuffer(must(strconv.Atoi(buffer))))
	}
	for total := 0; ; time.Sleep(2 * time.Millisecond) {
		must(0, conn.SetWriteDeadline(time.Now().Add(700*time.Millisecond)))
		n, err := conn.Write(make([]byte, 1000))
		if total += n; err != nil {
			result(total)
			return
		}
	}
}

func farewell(how string) {
	conn := must(net.Dial("udp", "server:3000"))
	must(conn.Write([]byte("first")))
	must(conn.Write([]byte("last")))
	switch how {
	case "exit":
		syscall.Exit(3)
	case "fatal":
		new(sync.Mutex).Unlock()
	}
	panic("gone")
}

func hear(string) {
	conn, buffer := must(net.ListenPacket("udp", ":3000")), make([]byte, 99)
	for fmt.Println("up"); ; {
		n, from, _ := conn.ReadFrom(buffer)
		fmt.Println("heard", string(buffer[:n]), len(from.(*net.UDPAddr).IP))
	}
}

func beacon(string) {
	for conn := must(net.ListenPacket("udp4", ":0")); ; time.Sleep(20 * time.Millisecond) {
		for _, to := range []string{"239.0.0.1", "239.0.0.2", "192.168.1.255", "255.255.255.255"} {
			must(conn.WriteTo([]byte("game"), &net.UDPAddr{IP: net.ParseIP(to), Port: 3000}))
		}
	}
}

// browse lists the addresses at which it hears a beacon.
func browse(string) {
	conn, heard := ipv4.NewPacketConn(must(net.ListenPacket("udp4", ":3000"))), map[string]bool{}
	must(0, conn.SetControlMessage(ipv4.FlagDst, true))
	must(0, conn.JoinGroup(must(net.InterfaceByName("eth0")), &net.UDPAddr{IP: net.IPv4(239, 0, 0, 2)}))
	for must(0, conn.SetReadDeadline(time.Now().Add(time.Second))); ; {
		_, control, _, err := conn.ReadFrom(make([]byte, 9))
		if err != nil {
			result(heard)
			return
		}
		heard[control.Dst.String()] = true
	}
}

var here = &unix.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}, Port: 3000}

func rawListener() int {
	fd := must(unix.Socket(unix.AF_INET, unix.SOCK_STREAM, 0))
	must(0, errors.Join(unix.Bind(fd, here), unix.Listen(fd, 8)))
	return fd
}

// patiently is for Linux, where the runtime's own signals interrupt a call.
func patiently(call func() (int, error)) (int, error) {
	for {
		if n, err := call(); err != unix.EINTR {
			return n, err
		}
	}
}

// blocking has three goroutines wait in plain system calls at once.
func blocking(string) {
	listener, pipe := rawListener(), make([]int, 2)
	must(0, unix.Pipe(pipe))
	go func() {
		fd, _, _ := unix.Accept(listener)
		whole := make([]byte, 6)
		must(patiently(func() (int, error) { n, _, err := unix.Recvfrom(fd, whole, unix.MSG_WAITALL); return n, err }))
		must(unix.Write(pipe[1], whole))
	}()
	fd := must(unix.Socket(unix.AF_INET, unix.SOCK_STREAM, 0))
	go func() {
		must(0, unix.Connect(fd, here))
		must(unix.Write(fd, []byte("abc")))
		time.Sleep(50 * time.Millisecond)
		must(unix.Write(fd, []byte("def")))
	}()
	got := make([]byte, 9)
	got = got[:must(unix.Read(pipe[0], got))]

	began := time.Now()
	must(0, unix.SetsockoptTimeval(fd, unix.SOL_SOCKET, unix.SO_RCVTIMEO, &unix.Timeval{Usec: 100_000}))
	_, err := patiently(func() (int, error) { return unix.Read(fd, got) })
	var in, out unix.FdSet
	in.Set(fd)
	out.Set(fd)
	ready := must(unix.Select(fd+1, &in, &out, nil, nil))
	polled := must(patiently(func() (int, error) { return unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, 100) }))
	result(string(got), err, ready, in.IsSet(fd), out.IsSet(fd), polled, time.Since(began) > 190*time.Millisecond)
}

// loop waits in epoll for an eventfd, a listener and a timeout, in turn.
func loop(string) {
	listener, wake, epoll := rawListener(), must(unix.Eventfd(0, unix.EFD_NONBLOCK)), must(unix.EpollCreate1(0))
	for name, fd := range []int{wake, listener} {
		must(0, unix.EpollCtl(epoll, unix.EPOLL_CTL_ADD, fd, &unix.EpollEvent{Events: unix.EPOLLIN | unix.EPOLLET, Fd: int32(name)}))
	}
	wait := func(ms int, meanwhile func()) (names []int32) {
		time.AfterFunc(10*time.Millisecond, meanwhile)
		events := make([]unix.EpollEvent, 4)
		for _, e := range events[:must(patiently(func() (int, error) { return unix.EpollWait(epoll, events, ms) }))] {
			names = append(names, e.Fd)
		}
		return names
	}
	result(
		wait(-1, func() { must(unix.Write(wake, []byte{1, 0, 0, 0, 0, 0, 0, 0})) }),
		wait(-1, func() { must(net.Dial("tcp", "127.0.0.1:3000")) }),
		wait(50, func() {}),
		must(net.FileListener(os.NewFile(uintptr(listener), ""))).Addr(),
	)
}

// spread reports whether each of two sockets on a port gets some senders, and how many are heard in all.
func spread(string) {
	var fds, counts [2]int
	for i := range fds {
		fds[i] = must(unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_NONBLOCK, 0))
		must(0, errors.Join(unix.SetsockoptInt(fds[i], unix.SOL_SOCKET, unix.SO_REUSEPORT, 1), unix.Bind(fds[i], here)))
	}
	for range 60 {
		must(must(net.Dial("udp", "127.0.0.1:3000")).Write([]byte("x")))
	}
	time.Sleep(20 * time.Millisecond)
	for i, fd := range fds {
		for n, _ := unix.Read(fd, make([]byte, 1)); n > 0; n, _ = unix.Read(fd, make([]byte, 1)) {
			counts[i]++
		}
	}
	result(min(counts[0], counts[1]) > 5, counts[0]+counts[1])
}

// own talks to itself over ::1 for as long as a timer runs.
func own(string) {
	listener := listen()
	go func() { conn := must(listener.Accept()); must(io.Copy(conn, conn)) }()
	conn, over := must(net.Dial("tcp", "[::1]:3000")), make(chan bool, 1)
	for time.AfterFunc(50*time.Millisecond, func() { over <- true }); len(over) == 0; {
		must(conn.Write([]byte("x")))
		must(conn.Read(make([]byte, 1)))
	}
	result(conn.RemoteAddr())
}

// unread says what follows when the other side closes without reading.
func unread(string) {
	listener := listen()
	conn, other := must(net.Dial("tcp", "localhost:3000")), must(listener.Accept())
	must(conn.Write([]byte("x")))
	time.Sleep(20 * time.Millisecond)
	must(0, other.Close())
	_, first := conn.Read(make([]byte, 1))
	_, second := conn.Read(make([]byte, 1))
	_, third := conn.Write([]byte("x"))
	result(cause(first), "/", cause(second), "/", cause(third))
}

// edges counts those of output, before and after a datagram is sent.
func edges(string) {
	fd, epoll := must(unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)), must(unix.EpollCreate1(0))
	must(0, unix.EpollCtl(epoll, unix.EPOLL_CTL_ADD, fd, &unix.EpollEvent{Events: unix.EPOLLOUT | unix.EPOLLET}))
	count := func(ms int) int {
		return must(patiently(func() (int, error) { return unix.EpollWait(epoll, make([]unix.EpollEvent, 1), ms) }))
	}
	first, again := count(0), count(0)
	must(0, unix.Sendto(fd, []byte("x"), 0, &unix.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}, Port: 9}))
	result(first, again, count(10_000))
}

// rare does things that are not modelled.
func rare(string) {
	must(0, unix.SetsockoptInt(rawListener(), unix.IPPROTO_TCP, unix.TCP_CORK, 1))
	fd, file := must(unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)), must(os.Create("save"))
	must(0, unix.SetsockoptInt(fd, unix.IPPROTO_IP, unix.IP_RECVTOS, 1))
	result(unix.SetsockoptInt(fd, unix.IPPROTO_UDP, unix.UDP_GRO, 1))
	ecn := []byte{17, 0, 0, 0, 0, 0, 0, 0, unix.IPPROTO_IP, 0, 0, 0, unix.IP_TOS, 0, 0, 0, 2, 0, 0, 0, 0, 0, 0, 0}
	must(0, unix.Sendmsg(fd, []byte("x"), ecn, &unix.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}, Port: 9}, 0))
	must(0, file.Truncate(2))
	copy(must(unix.Mmap(int(file.Fd()), 0, 2, unix.PROT_WRITE, unix.MAP_SHARED)), "ok")
	result(string(must(os.ReadFile("save"))))
	must(0, unix.Dup3(int(file.Fd()), 2, 0))
	signal.Notify(make(chan os.Signal, 1), unix.SIGUSR1)
	time.AfterFunc(time.Millisecond, func() { must(0, unix.Kill(os.Getpid(), unix.SIGUSR1)) })
	_, _ = unix.Poll(nil, 10)
}

// plain is a server without SO_REUSEADDR.
func plain(string) {
	fd := must(unix.Socket(unix.AF_INET, unix.SOCK_STREAM, 0))
	result(unix.Bind(fd, &unix.SockaddrInet4{Port: 3000}), unix.Listen(fd, 8))
	_, _, _ = unix.Accept(fd)
}
