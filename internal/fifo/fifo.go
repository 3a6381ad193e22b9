// Package fifo is a queue whose items stay side by side, and which allocates nothing while its traffic is steady.
package fifo

// A Queue's zero value is empty.
type Queue[T any] struct {
	room []T // the items are its end
	head int
}

// Items are in the order in which they came. They are valid until the next Push.
func (q *Queue[T]) Items() []T { return q.room[q.head:] }

// Len counts the items.
func (q *Queue[T]) Len() int { return len(q.room) - q.head }

// Push adds items at the back.
func (q *Queue[T]) Push(items ...T) {
	if len(q.room)+len(items) > cap(q.room) {
		q.makeRoom(q.Len() + len(items))
	}
	q.room = append(q.room, items...)
}

// makeRoom leaves at least as much free as it moves, so that an item is moved once at most, on average.
func (q *Queue[T]) makeRoom(need int) {
	room := q.room[:0]
	if cap(room) < 2*need {
		room = make([]T, 0, 2*need+q.Len())
	}
	room = append(room, q.Items()...)
	q.room, q.head = room, 0
}

// Drop takes so many items from the front. The slices that Items has given keep them until the next Push.
func (q *Queue[T]) Drop(n int) {
	const small, sparse = 64 << 10, 1 << 10
	switch q.head += n; {
	case q.head < len(q.room):
	case cap(q.room) > small && n > 0 && len(q.room) < cap(q.room)/sparse: // a burst is over
		*q = Queue[T]{}
	default:
		q.room, q.head = q.room[:0], 0
	}
}
