//go:build linux && amd64

package traced

import (
	"golang.org/x/sys/unix"

	"github.com/treadlab/treadlab/harness/internal/programs/kernel"
)

// maxPolled is the most descriptors that a process can have.
const maxPolled = 4096

func (t *thread) poll() result {
	a := &t.args
	if t.number == unix.SYS_POLL {
		t.limitByMillis(t.arg(2))
	} else {
		t.ownMask = a[3]
		t.limitBy(a[2], nanosecond)
	}
	if uint32(a[1]) > maxPolled {
		return fail(unix.EINVAL)
	}
	requests := loadAll[unix.PollFd](t, a[0], t.arg(1))
	var room [16]*descriptor
	ready, awaited, isChanged := result(0), room[:0], false
	for i, request := range requests {
		var events int16
		if request.Fd < 0 {
		} else if d := t.descriptor(int(request.Fd)); d == nil {
			events = unix.POLLNVAL
		} else {
			events, awaited = int16(d.events())&(request.Events|unix.POLLERR|unix.POLLHUP), append(awaited, d)
		}
		if isChanged, requests[i].Revents = isChanged || events != request.Revents, events; events != 0 {
			ready++
		}
	}
	if isChanged {
		store(t, a[0], requests...)
	}
	if ready == 0 && !t.faulted {
		ready = t.waitForEvents(polling, awaited...)
	}
	if t.number == unix.SYS_PPOLL && ready != parked {
		store(t, a[2], pairOf(t.left(), nanosecond))
	}
	return ready
}

func (t *thread) selectFrom() result {
	a, unit := &t.args, microsecond
	if t.number == unix.SYS_PSELECT6 {
		if unit = nanosecond; a[5] != 0 {
			t.ownMask = load[address](t, a[5])
		}
	}
	if t.limitBy(a[4], unit); t.arg(0) < 0 {
		return fail(unix.EINVAL)
	}
	count := min(t.arg(0), maxPolled)
	var sets [3][]uint64
	var awaited []*descriptor
	var ready result
	for i, wanted := range [3]kernel.Events{unix.EPOLLIN | unix.EPOLLHUP | unix.EPOLLERR, unix.EPOLLOUT | unix.EPOLLERR, unix.EPOLLPRI} {
		if a[1+i] == 0 {
			continue
		}
		sets[i] = loadAll[uint64](t, a[1+i], (count+63)/64)
		for fd := range count {
			word, bit := &sets[i][fd/64], uint64(1)<<(fd%64)
			if *word&bit == 0 {
				continue
			}
			d := t.descriptor(fd)
			if d == nil {
				return fail(unix.EBADF)
			}
			if awaited = append(awaited, d); d.events()&wanted != 0 {
				ready++
			} else {
				*word &^= bit
			}
		}
	}
	if ready == 0 && !t.faulted {
		ready = t.waitForEvents(polling, awaited...)
	}
	if ready != parked {
		store(t, a[4], pairOf(t.left(), unit))
	}
	for i := 0; i < len(sets) && ready >= 0; i++ {
		store(t, a[1+i], sets[i]...)
	}
	return ready
}

func (t *thread) useEpoll(d *descriptor) result {
	epoll, ok := d.model().(*kernel.Epoll)
	switch a := &t.args; {
	case !ok:
		return fail(unix.EINVAL)
	case t.number == unix.SYS_EPOLL_CTL:
		return t.controlEpoll(epoll)
	case t.arg(2) <= 0:
		return fail(unix.EINVAL)
	case t.number == unix.SYS_EPOLL_PWAIT2:
		t.limitBy(a[3], nanosecond)
	default:
		t.limitByMillis(t.arg(3))
	}
	if t.number != unix.SYS_EPOLL_WAIT {
		t.ownMask = t.args[4]
	}
	events := epoll.Wait(t.arg(2))
	if len(events) == 0 {
		return t.waitForEvents(epolling, d)
	}
	packed := t.buffer[:0]
	for _, e := range events {
		packed = le.AppendUint64(le.AppendUint32(packed, uint32(e.Events)), e.Data)
	}
	t.poke(t.args[1], packed)
	return result(len(events))
}

func (t *thread) waitForEvents(how use, descriptors ...*descriptor) result {
	if t.deadline == t.began && len(descriptors) <= maxHabits {
		t.learn(how, descriptors...)
	}
	return t.wait(0, interrupted, descriptors...)
}

func (t *thread) controlEpoll(epoll *kernel.Epoll) result {
	var event kernel.Event
	if t.arg(1) != unix.EPOLL_CTL_DEL {
		packed := t.peek(t.args[3], 12)
		event = kernel.Event{Events: kernel.Events(le.Uint32(packed)), Data: le.Uint64(packed[4:])}
	}
	switch member := t.descriptor(t.arg(2)); {
	case member == nil:
		return fail(unix.EBADF)
	case member.kind == plain:
		return fail(unix.EPERM)
	default:
		return fail(epoll.Control(t.arg(1), t.arg(2), member.watched().model, event))
	}
}
