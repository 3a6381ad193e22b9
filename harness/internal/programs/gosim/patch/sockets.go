package patch

// socketFiles says where the network's files of _guest go.
var socketFiles = map[string]string{
	"poller.go": "runtime/sim_poller.go", "descriptors.go": "syscall/sim_descriptors_linux.go", "sockets.go": "syscall/sim_sockets_linux.go", "waits.go": "syscall/sim_waits_linux.go",
}

// socketEdits make sockets and names the lab's.
var socketEdits = []edit{
	{"runtime/netpoll.go", ":= netpollopen(fd, pd)", ":= simPollOpen(fd, pd)"},
	first("runtime/netpoll_epoll.go", "netpoll(", "if !simHasRealPoll { return gList{}, 0 }"),
	instead("internal/poll/splice_linux.go", "Splice(", "return 0, false, nil"), // so io.Copy reads and writes
	instead("internal/syscall/unix/fcntl_unix.go", "Fcntl(", "n, _, errno := syscall.Syscall(syscall.SYS_FCNTL, uintptr(fd), uintptr(cmd), uintptr(arg)); if errno != 0 { return -1, errno }; return int(n), nil"),
	instead("net/conf.go", "(c *conf) lookupOrder(", "return hostLookupFiles, &dnsConfig{}"),
	instead("net/dnsclient_unix.go", "(r *Resolver) lookup(", `return dnsmessage.Parser{}, "", newDNSError(errNoSuchHost, name, "")`),
	{"net/hosts.go", `"time"`, `$; "syscall"`},
	instead("net/hosts.go", "lookupStaticHost(", "return syscall.SimLookup(host), absDomainName(host)"),
	instead("net/hosts.go", "lookupStaticAddr(", "return nil"),
	instead("net/sock_linux.go", "maxListenerBacklog(", "return 4096"),
}
