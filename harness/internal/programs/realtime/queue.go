//go:build linux

package realtime

import "sync"

// A queue hands items to one goroutine, in order, and never makes the sender wait.
type queue[T any] struct {
	mu      sync.Mutex
	changed sync.Cond
	items   []T // the first stays until it has been dealt with
	closed  bool
}

func newQueue[T any]() *queue[T] {
	q := &queue[T]{}
	q.changed.L = &q.mu
	return q
}

func (q *queue[T]) push(item T) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.items = append(q.items, item)
	q.changed.Signal()
}

func (q *queue[T]) close() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.closed = true
	q.changed.Signal()
}

// all yields each item as it comes, until the queue is closed.
func (q *queue[T]) all(yield func(T) bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for more := true; more; q.items = q.items[1:] {
		for len(q.items) == 0 && !q.closed {
			q.changed.Wait()
		}
		if q.closed {
			return
		}
		item := q.items[0]
		q.mu.Unlock()
		more = yield(item)
		q.mu.Lock()
	}
}
