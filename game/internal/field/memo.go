package field

import "bytes"

// A Memo walks a list as List and Each do, but keeps each item with its bytes. Writing, it
// copies the bytes of an item that is as it was the last time; reading, the item of such bytes.
type Memo[T comparable] struct {
	entries []entry[T]
	mode    mode // that made them
}

type entry[T any] struct {
	item  T
	bytes []byte // empty until it has an item
}

// List is the package's List.
func (m *Memo[T]) List(w *Walker, name string, items *[]T, limit int, each func(*T, *Walker)) {
	length(w, name, items, limit)
	m.Each(w, name, *items, each)
}

// Each is the package's Each.
func (m *Memo[T]) Each(w *Walker, name string, items []T, each func(*T, *Walker)) {
	if w.mode == describing {
		Each(w, name, items, each)
		return
	}
	for len(m.entries) < len(items) {
		m.entries = append(m.entries, entry[T]{})
	}
	if w.mode != m.mode { // what was written may not read, and what was read may write shorter
		clear(m.entries)
		m.mode = w.mode
	}
	for i := range items {
		item, last := &items[i], &m.entries[i]
		switch known := len(last.bytes) > 0; {
		case w.mode == writing && known && last.item == *item:
			w.buf = append(w.buf, last.bytes...)
		case w.mode == writing:
			start := len(w.buf)
			each(item, w)
			last.item, last.bytes = *item, append(last.bytes[:0], w.buf[start:]...)
		case known && bytes.HasPrefix(w.buf[w.at:], last.bytes):
			*item, w.at = last.item, w.at+len(last.bytes)
		default:
			start := w.at
			if each(item, w); w.err == nil {
				last.item, last.bytes = *item, append(last.bytes[:0], w.buf[start:w.at]...)
			}
		}
	}
}
