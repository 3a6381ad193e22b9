//go:build linux

package kernel

import (
	"slices"

	"golang.org/x/sys/unix"
)

// watchers are those who wait for a file.
type watchers struct {
	changed   func(woken Events)
	interests []*interest
}

func (w *watchers) Watch(changed func(woken Events)) { w.changed = changed }
func (w *watchers) watched() *watchers               { return w }

func (w *watchers) notify(woken Events) {
	for _, i := range w.interests {
		if woken&i.wanted() != 0 {
			i.queue()
		}
	}
	if w.changed != nil {
		w.changed(woken)
	}
}

func (w *watchers) unwatch() {
	for w.changed = nil; len(w.interests) > 0; {
		w.interests[0].remove()
	}
}

// An Epoll stands in for Linux's own, which cannot watch these sockets. Its zero value is ready for use.
type Epoll struct {
	watchers
	members map[member]*interest
	ready   []*interest // those that may have events, in the order in which they got them
}

// An Event is what epoll_ctl takes and epoll_wait gives.
type Event struct {
	Events Events
	Data   uint64
}

// A member is a file under one of its descriptors.
type member struct {
	file File
	fd   int
}

type interest struct {
	member
	Event
	epoll             *Epoll
	isQueued, isSpent bool
}

func (i *interest) wanted() Events {
	if i.isSpent {
		return 0
	}
	return i.Events&^(unix.EPOLLET|unix.EPOLLONESHOT|unix.EPOLLEXCLUSIVE) | failed | hungUp
}

func (i *interest) pending() Events { return i.file.Events() & i.wanted() }

func (i *interest) queue() {
	if !i.isQueued {
		i.isQueued, i.epoll.ready = true, append(i.epoll.ready, i)
	}
	i.epoll.notify(readable)
}

func (i *interest) remove() {
	isThis := func(other *interest) bool { return other == i }
	w := i.file.watched()
	w.interests, i.epoll.ready = slices.DeleteFunc(w.interests, isThis), slices.DeleteFunc(i.epoll.ready, isThis)
	delete(i.epoll.members, i.member)
}

// Control is epoll_ctl.
func (e *Epoll) Control(op, fd int, file File, event Event) Errno {
	i := e.members[member{file, fd}]
	switch {
	case file == File(e), op < unix.EPOLL_CTL_ADD || op > unix.EPOLL_CTL_MOD:
		return unix.EINVAL
	case op == unix.EPOLL_CTL_ADD && i != nil:
		return unix.EEXIST
	case op == unix.EPOLL_CTL_ADD && e.isWithin(file):
		return unix.ELOOP
	case op == unix.EPOLL_CTL_ADD:
		if i = (&interest{member: member{file, fd}, epoll: e}); e.members == nil {
			e.members = map[member]*interest{}
		}
		e.members[i.member], file.watched().interests = i, append(file.watched().interests, i)
	case i == nil:
		return unix.ENOENT
	case op == unix.EPOLL_CTL_DEL:
		i.remove()
		return 0
	}
	if i.Event, i.isSpent = event, false; i.pending() != 0 {
		i.queue()
	}
	return 0
}

func (e *Epoll) isWithin(file File) bool {
	return slices.ContainsFunc(e.interests, func(i *interest) bool { return File(i.epoll) == file || i.epoll.isWithin(file) })
}

// Wait is epoll_wait with no timeout.
func (e *Epoll) Wait(most int) (events []Event) {
	for range len(e.ready) {
		if len(events) == most {
			break
		}
		i := e.ready[0]
		e.ready, i.isQueued = e.ready[1:], false
		if pending := i.pending(); pending != 0 {
			events, i.isSpent = append(events, Event{pending, i.Data}), i.Events&unix.EPOLLONESHOT != 0
			if !i.isSpent && i.Events&unix.EPOLLET == 0 {
				e.ready, i.isQueued = append(e.ready, i), true
			}
		}
	}
	return events
}

// IsIdle reports whether Wait would give nothing, and change nothing.
func (e *Epoll) IsIdle() bool { return len(e.ready) == 0 }

// Forget does what a Wait would have done, at a moment when no member had events.
func (e *Epoll) Forget() {
	for _, i := range e.ready {
		i.isQueued = false
	}
	e.ready = e.ready[:0]
}

// Events implements File.
func (e *Epoll) Events() Events {
	if slices.ContainsFunc(e.ready, func(i *interest) bool { return i.pending() != 0 }) {
		return readable
	}
	return 0
}

// Close implements File.
func (e *Epoll) Close() {
	e.unwatch()
	for _, i := range e.members { // in any order, since nobody is told
		i.remove()
	}
}

// A Source is a [File] of the driver's own, such as a timer or a pipe, so that it can be in an [Epoll].
type Source struct {
	watchers
	Poll func() Events
}

// Events implements File.
func (s *Source) Events() Events { return s.Poll() }

// Close implements File.
func (s *Source) Close() { s.unwatch() }

// Notify wakes those who wait for these events.
func (s *Source) Notify(woken Events) { s.notify(woken) }
