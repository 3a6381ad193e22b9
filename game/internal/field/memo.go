package field

// A Memo writes a list as List and Each do, but copies the bytes of each item that is as it was the last time.
type Memo[T comparable] struct {
	items []T
	bytes [][]byte
}

// List is the package's List.
func (m *Memo[T]) List(w *Walker, name string, items *[]T, limit int, each func(*T, *Walker)) {
	if w.mode != writing {
		List(w, name, items, limit, each)
		return
	}
	w.put(int32(len(*items)))
	m.Each(w, name, *items, each)
}

// Each is the package's Each.
func (m *Memo[T]) Each(w *Walker, name string, items []T, each func(*T, *Walker)) {
	if w.mode != writing {
		Each(w, name, items, each)
		return
	}
	for i := range items {
		if i == len(m.items) {
			m.items, m.bytes = append(m.items, items[i]), append(m.bytes, nil)
		} else if m.items[i] == items[i] {
			w.buf = append(w.buf, m.bytes[i]...)
			continue
		}
		start := len(w.buf)
		each(&items[i], w)
		m.items[i], m.bytes[i] = items[i], append(m.bytes[i][:0], w.buf[start:]...)
	}
}
