package main

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"runtime"
	"time"

	"github.com/vishvananda/netlink"
	"golang.org/x/sys/unix"
)

// makeHosts makes a network namespace for each host, and one more for the bridge that joins them. Nothing leads out.
func makeHosts(folder string) (all []*host) {
	runtime.LockOSThread()
	unix.Umask(0o022)
	outside := newNamespace()
	bridge := &netlink.Bridge{LinkAttrs: netlink.NewLinkAttrs(), MulticastSnooping: new(bool)}
	bridge.Name, bridge.Flags = "bridge", net.FlagUp
	must(0, netlink.LinkAdd(bridge))
	for i := range hosts {
		inside := newNamespace()
		h := &host{folder: must(os.MkdirTemp(folder, "")), enter: func() { must(0, unix.Setns(inside, unix.CLONE_NEWNET)) }}
		must(0, unix.Setns(outside, unix.CLONE_NEWNET))
		wire := netlink.NewVeth(netlink.NewLinkAttrs())
		wire.Name, wire.Flags, wire.MasterIndex, wire.PeerName, wire.PeerNamespace = fmt.Sprint("wire", i), net.FlagUp, bridge.Index, "eth0", netlink.NsFd(inside)
		must(0, netlink.LinkAdd(wire))
		h.enter()
		h.eth0, all = setUp(i), append(all, h)
	}
	for i, h := range all { // a bridge's port takes a moment to open
		h.enter()
		for !refuses(addrOf((i+1)%hosts).String() + ":9") {
		}
	}
	return all
}

func newNamespace() (fd int) {
	must(0, unix.Unshare(unix.CLONE_NEWNET))
	for setting, value := range map[string]string{"ipv6/conf/default/disable_ipv6": "1", "ipv4/icmp_ratemask": "0", "ipv4/conf/all/rp_filter": "0", "ipv4/conf/default/rp_filter": "0"} {
		if err := os.WriteFile("/proc/sys/net/"+setting, []byte(value), 0); !errors.Is(err, fs.ErrNotExist) {
			must(0, err)
		}
	}
	return must(unix.Open("/proc/thread-self/ns/net", unix.O_RDONLY, 0))
}

// setUp has every route acknowledge at once, so that no step's result depends on a timer.
func setUp(host int) (index int) {
	lo, eth0 := must(netlink.LinkByName("lo")), must(netlink.LinkByName("eth0"))
	must(0, errors.Join(netlink.LinkSetUp(lo), netlink.LinkSetUp(eth0)))
	must(0, netlink.AddrAdd(eth0, must(netlink.ParseAddr(addrOf(host).String()+"/24"))))
	must(0, netlink.RouteAdd(&netlink.Route{LinkIndex: eth0.Attrs().Index, Dst: must(netlink.ParseIPNet("0.0.0.0/0")), Scope: netlink.SCOPE_LINK}))
	for _, route := range must(netlink.RouteListFiltered(netlink.FAMILY_ALL, &netlink.Route{}, netlink.RT_FILTER_TABLE)) {
		if route.Type == unix.RTN_UNICAST || route.Type == unix.RTN_LOCAL {
			route.QuickACK, route.Congctl, route.Flags = 1, "reno", 0 // which does not pace
			must(0, netlink.RouteReplace(&route))
		}
	}
	return eth0.Attrs().Index
}

func refuses(addr string) bool {
	conn := must(net.Dial("udp4", addr))
	defer conn.Close()
	must(0, conn.SetDeadline(time.Now().Add(20*time.Millisecond)))
	_, _ = conn.Write([]byte{0})
	_, err := conn.Read(make([]byte, 1))
	return errors.Is(err, unix.ECONNREFUSED)
}
