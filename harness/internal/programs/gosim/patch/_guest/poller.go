//go:build faketime

// This file is added to package runtime in a program in virtual time. It lets goroutines wait for the lab's sockets.

package runtime

var (
	// SimIsVirtual reports whether a descriptor stands for one of the lab's.
	SimIsVirtual func(fd uintptr) bool

	simPollers     []*pollDesc // by descriptor
	simHasRealPoll bool
)

func simPollOpen(fd uintptr, pd *pollDesc) uintptr {
	if SimIsVirtual == nil || !SimIsVirtual(fd) {
		errno := netpollopen(fd, pd)
		simHasRealPoll = simHasRealPoll || errno == 0
		return errno
	}
	for uintptr(len(simPollers)) <= fd {
		simPollers = append(simPollers, nil)
	}
	simPollers[fd] = pd
	return 0
}

// SimWake has the goroutines that wait for a virtual socket try again.
func SimWake(fd uintptr) {
	if fd >= uintptr(len(simPollers)) {
		return
	}
	if pd := simPollers[fd]; pd != nil && pd.fd == fd {
		var ready gList
		netpollAdjustWaiters(netpollready(&ready, pd, 'r'+'w'))
		for !ready.empty() {
			goready(ready.pop(), 0)
		}
	}
}

// A SimAlarm closes C at a time of the monotonic clock.
type SimAlarm struct {
	C chan struct{}
	t timer
}

func SimSetAlarm(at int64) *SimAlarm {
	a := new(SimAlarm)
	a.C = make(chan struct{})
	a.t.init(simRing, a)
	a.t.reset(at, 0)
	return a
}

func simRing(alarm any, _ uintptr, _ int64) { close(alarm.(*SimAlarm).C) }

func (a *SimAlarm) Stop() { a.t.stop() }

// SimUptime reads the monotonic clock, and takes no time.
func SimUptime() int64 { return faketime }
