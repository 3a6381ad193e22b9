//go:build faketime

// This file is added to package runtime in a program in virtual time. It lets goroutines wait for the lab's sockets.

package runtime

// SimFirstFD is the first virtual descriptor.
const SimFirstFD = 1 << 20

var (
	simPollers     []*pollDesc // by virtual descriptor
	simHasRealPoll bool
)

func simPollOpen(fd uintptr, pd *pollDesc) uintptr {
	if fd < SimFirstFD {
		errno := netpollopen(fd, pd)
		simHasRealPoll = simHasRealPoll || errno == 0
		return errno
	}
	for uintptr(len(simPollers)) <= fd-SimFirstFD {
		simPollers = append(simPollers, nil)
	}
	simPollers[fd-SimFirstFD] = pd
	return 0
}

// SimWake has the goroutines that wait for a virtual socket try again.
func SimWake(fd uintptr) {
	if fd-SimFirstFD >= uintptr(len(simPollers)) {
		return
	}
	if pd := simPollers[fd-SimFirstFD]; pd != nil && pd.fd == fd {
		var ready gList
		netpollAdjustWaiters(netpollready(&ready, pd, 'r'+'w'))
		for !ready.empty() {
			goready(ready.pop(), 0)
		}
	}
}
