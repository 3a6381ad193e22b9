//go:build faketime

// This file is added to package syscall in a program in virtual time. It has the calls that wait:
// poll, select and epoll. A call that blocks stops only its goroutine.

package syscall

import (
	"runtime"
	"unsafe"
)

const simForever = 1<<63 - 1

type simPollFD struct {
	fd              int32
	events, revents uint16
}

// A simPipeWait is a call that waits for descriptors of Linux's own.
type simPipeWait struct {
	fds   []simPollFD
	ready chan struct{}
}

var (
	simBlocked    int // calls that wait
	simAnyChanged chan struct{}
	simPipeWaits  []*simPipeWait
)

func simRouse(changed *chan struct{}) {
	if *changed != nil {
		runtime.SimClose(*changed)
		*changed = nil
	}
}

// simAfter gives the deadline of a timeout in nanoseconds. One below 0 never comes.
func simAfter(timeout int64) int64 {
	if timeout < 0 || timeout > simForever/2 {
		return simForever
	}
	return runtime.SimUptime() + timeout
}

// simAwait waits until the lab wakes it or a pipe is ready, unless the deadline has come. Then it gives false.
func simAwait(changed *chan struct{}, pipes []simPollFD, deadline int64) bool {
	if deadline <= runtime.SimUptime() {
		return false
	}
	var rung, ready chan struct{}
	if *changed == nil {
		*changed = make(chan struct{})
	}
	if deadline != simForever {
		alarm := runtime.SimSetAlarm(deadline)
		defer alarm.Stop()
		rung = alarm.C
	}
	if len(pipes) > 0 {
		wait := &simPipeWait{append([]simPollFD(nil), pipes...), make(chan struct{})}
		ready, simPipeWaits = wait.ready, append(simPipeWaits, wait)
		defer func() { wait.fds = nil }()
	}
	simBlocked++
	select {
	case <-*changed:
	case <-ready:
	case <-rung:
	}
	simBlocked--
	return true
}

func simPollPipes(fds []simPollFD) int {
	var now Timespec
	ready, _ := simPass(SYS_PPOLL, uintptr(unsafe.Pointer(unsafe.SliceData(fds))), uintptr(len(fds)), uintptr(unsafe.Pointer(&now)), 0)
	return ready
}

// simWakePipes is called at rest. That is soon enough, since only the program itself writes to its pipes.
func simWakePipes() (woke bool) {
	waiting := simPipeWaits[:0]
	for _, wait := range simPipeWaits {
		if wait.fds != nil && simPollPipes(wait.fds) > 0 {
			close(wait.ready)
			woke = true
		} else if wait.fds != nil {
			waiting = append(waiting, wait)
		}
	}
	simPipeWaits = waiting
	return woke
}

func (s *simSocket) servePipe(trap uintptr, n *[6]uintptr, p *[6]unsafe.Pointer) (int, Errno) {
	const atOnce = 4096 // what a pipe that is ready takes without blocking
	await := func(events uint16) {
		for fds := [...]simPollFD{{fd: int32(n[0]), events: events}}; simPollPipes(fds[:]) == 0; {
			simAwait(&s.changed, fds[:], simForever)
		}
	}
	switch {
	case !s.blocking:
	case trap == SYS_READ, trap == SYS_READV:
		await(EPOLLIN)
	case trap == SYS_WRITE && n[2] > 0:
		for data, done := simBytes(p[1], n[2]), 0; ; {
			await(EPOLLOUT)
			size, errno := simPass(SYS_WRITE, n[0], uintptr(unsafe.Pointer(&data[done])), uintptr(min(len(data)-done, atOnce)), 0)
			if done += size; errno != 0 || done == len(data) {
				return done, errno
			}
		}
	}
	return simPassOn(trap, n, p)
}

func simServePoll(trap uintptr, n *[6]uintptr, p *[6]unsafe.Pointer) (int, Errno) {
	timeout := int64(-1)
	switch {
	case trap == simOldPoll:
		timeout = int64(int32(n[2])) * 1e6
	case trap == SYS_PPOLL && p[2] != nil:
		timeout = (*Timespec)(p[2]).Nano()
	case trap == SYS_PSELECT6 && p[4] != nil:
		timeout = (*Timespec)(p[4]).Nano()
	case trap == simOldSelect && p[4] != nil:
		timeout = (*Timeval)(p[4]).Nano()
	}
	if trap == simOldPoll || trap == SYS_PPOLL {
		return simPollAll(unsafe.Slice((*simPollFD)(p[0]), n[1]), simAfter(timeout)), 0
	}
	wanted, implied := [3]uint16{EPOLLIN, EPOLLOUT, EPOLLPRI}, [3]uint16{EPOLLHUP | EPOLLERR, EPOLLERR}
	var fds []simPollFD
	for set := range wanted {
		for fd, bits := 0, simBytes(p[1+set], (n[0]+7)/8); fd < int(n[0]) && bits != nil; fd++ {
			if bits[fd/8]>>(fd%8)&1 != 0 {
				fds = append(fds, simPollFD{fd: int32(fd), events: wanted[set]})
			}
		}
	}
	simPollAll(fds, simAfter(timeout))
	ready := 0
	for _, f := range fds {
		for set := range wanted {
			switch {
			case f.revents&simInvalid != 0:
				return 0, EBADF
			case f.events != wanted[set]:
			case f.revents&(wanted[set]|implied[set]) != 0:
				ready++
			default:
				simBytes(p[1+set], (n[0]+7)/8)[f.fd/8] &^= 1 << (f.fd % 8)
			}
		}
	}
	return ready, 0
}

const simInvalid = 0x20 // POLLNVAL

func simPollAll(fds []simPollFD, deadline int64) (ready int) {
	runtime.SimFailed()
	for {
		var slots, events []byte
		pipes, hasPipes := append([]simPollFD(nil), fds...), false
		for i, f := range fds {
			if simIsVirtual(uintptr(f.fd)) {
				slots, pipes[i].fd = simAppend32(slots, uint32(simSockets[f.fd].slot)), -1
			} else if f.fd == 0 {
				pipes[i].fd = -1
			}
			hasPipes = hasPipes || pipes[i].fd >= 0
		}
		if simPollPipes(pipes); slots != nil {
			_, events, _ = simAsk(simHeader{Op: SYS_PPOLL}, slots)
		}
		for i := range fds {
			f := &fds[i]
			if f.revents = pipes[i].revents; simIsVirtual(uintptr(f.fd)) && len(events) > 0 {
				f.revents, events = uint16(simRead32(events))&(f.events|EPOLLERR|EPOLLHUP|simInvalid), events[4:]
			} else if f.fd == 0 && len(simStdin.bytes) > 0 {
				f.revents = f.events & EPOLLIN
			}
			if f.revents != 0 {
				ready++
			}
		}
		if !hasPipes {
			pipes = nil
		}
		if ready > 0 || !simAwait(&simAnyChanged, pipes, deadline) {
			return ready
		}
	}
}

func simEventData(e *EpollEvent) []byte { return simBytes(unsafe.Pointer(&e.Fd), 8) }

func (s *simSocket) serveEpoll(trap uintptr, n *[6]uintptr, p *[6]unsafe.Pointer) (int, Errno) {
	switch {
	case trap == SYS_EPOLL_CTL && simIsVirtual(n[2]):
		var event EpollEvent
		if p[3] != nil {
			event = *(*EpollEvent)(p[3])
		}
		_, _, errno := s.ask(trap, int64(n[1])<<32|int64(uint32(n[2])), simSocketAt(n[2]).slot, simAppend32(nil, event.Events), simEventData(&event))
		return 0, errno
	case trap == SYS_EPOLL_CTL && n[2] == 0:
		simRefuse("watch its standard input with epoll")
		return 0, EPERM
	case trap != SYS_EPOLL_PWAIT && trap != simOldWait:
		if trap == SYS_EPOLL_CTL && !s.hasPipes {
			s.hasPipes = true
			simRouse(&s.changed)
		}
		return simPassOn(trap, n, p)
	case int32(n[2]) <= 0:
		return 0, EINVAL
	}
	runtime.SimFailed()
	events, deadline := unsafe.Slice((*EpollEvent)(p[1]), int32(n[2])), simAfter(int64(int32(n[3]))*1e6)
	for ready := 0; ; {
		var pipes []simPollFD
		if s.slot < 0 {
			return 0, EBADF
		} else if s.hasPipes {
			ready, _ = simPass(SYS_EPOLL_PWAIT, uintptr(s.fds[0]), uintptr(p[1]), uintptr(len(events)), 0)
			ready, pipes = max(ready, 0), []simPollFD{{fd: s.fds[0], events: EPOLLIN}}
		}
		if !s.isDrained && ready < len(events) {
			_, found, _ := s.ask(SYS_EPOLL_PWAIT, int64(len(events)-ready), 0)
			for ; len(found) > 0; ready, found = ready+1, found[12:] {
				events[ready].Events = simRead32(found)
				copy(simEventData(&events[ready]), found[4:])
			}
		}
		if ready > 0 || !simAwait(&s.changed, pipes, deadline) {
			return ready, 0
		}
	}
}
