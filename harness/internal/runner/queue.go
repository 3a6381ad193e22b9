package runner

import (
	"sync"

	"github.com/treadlab/treadlab/harness/internal/result"
)

type outcome struct {
	job   job
	reply reply
}

// queue deals tests out to several goroutines, and puts their replies back in order.
type queue struct {
	mu       sync.Mutex
	next     func() (chosen, bool)
	take     func(job, reply)
	failFast bool

	closed       bool
	dealt, taken int
	early        map[int]outcome
}

func (q *queue) deal() (c chosen, place int, ok bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.closed {
		return chosen{}, 0, false
	}
	c, ok = q.next()
	q.dealt++
	return c, q.dealt - 1, ok
}

func (q *queue) close() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.closed = true
}

func (q *queue) handIn(place int, o outcome) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.failFast && o.reply.Result.Status == result.Failed {
		q.closed = true
	}
	q.early[place] = o
	for due, ok := q.early[q.taken]; ok; due, ok = q.early[q.taken] {
		delete(q.early, q.taken)
		q.taken++
		q.take(due.job, due.reply)
	}
}
