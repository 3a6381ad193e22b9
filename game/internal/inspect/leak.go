package inspect

import (
	"maps"
	"reflect"
	"slices"
	"strings"
)

const (
	// maxHeld is several times what a host of sixteen holds.
	maxHeld = 32 << 20
	// maxHistory is the stated limit of a player's news and orders, which grow until then.
	maxHistory = 10_000
	// A list counts as growing only from this many bytes or items on.
	fewBytes, fewItems = 256 << 10, 600
)

// A holding is what all the lists and maps in one field hold.
type holding struct{ bytes, items int }

// A ledger has what a peer held at its last counts, by field.
type ledger struct {
	counts  []map[string]holding
	seen    map[uintptr]bool
	holders map[reflect.Type][]holder
}

// A holder is a field of a struct that can lead to a list or a map.
type holder struct {
	index int
	name  string
}

func (l *ledger) holdersOf(t reflect.Type) []holder {
	holders, known := l.holders[t]
	if !known {
		ours := strings.Contains(t.PkgPath(), "/game/internal/") && t.Name() != "Watch" && t.Name() != "Referee"
		for f := range t.Fields() {
			if ours && l.mayHold(f.Type) {
				holders = append(holders, holder{f.Index[0], t.Name() + "." + f.Name})
			}
		}
		l.holders[t] = holders
	}
	return holders
}

// Count counts what the peer holds, by the lengths of its lists and maps. It comes each time that the peer's age has doubled.
func (in *Inspector) Count() {
	l, now := &in.ledger, map[string]holding{}
	if l.seen = map[uintptr]bool{}; l.holders == nil {
		l.holders = map[reflect.Type][]holder{}
	}
	l.walk(reflect.ValueOf(in.Node), "", now)
	l.walk(reflect.ValueOf(in.Screen), "", now)
	l.counts = append(l.counts[max(len(l.counts)-3, 0):], now)
	for _, name := range slices.Sorted(maps.Keys(now)) {
		h, growing := now[name], len(l.counts) == 4
		for i := 1; growing && i < 4; i++ {
			growing = l.counts[i][name].bytes*10 >= l.counts[i-1][name].bytes*18 && l.counts[i-1][name].bytes > 0
		}
		if isHistory := name == "Player.News" || name == "orderBook.history" || isLateHistory(name); isHistory && h.items <= maxHistory {
			continue
		}
		if h.bytes > maxHeld || growing && (h.bytes > fewBytes || h.items > fewItems) {
			in.breach("leak", "what a peer holds levels off", "%s has %d items in %d bytes, and had %d bytes at the last count", name, h.items, h.bytes, l.counts[max(len(l.counts)-2, 0)][name].bytes)
		}
	}
}

// isLateHistory picks out the minutes of a match that are kept for late witnesses.
func isLateHistory(name string) bool {
	return name == "history.entries" || name == "entry.saved" || name == "step.Orders"
}

func (l *ledger) walk(v reflect.Value, field string, into map[string]holding) {
	switch v.Kind() {
	case reflect.Pointer:
		if !v.IsNil() && !l.seen[v.Pointer()] {
			l.seen[v.Pointer()] = true
			l.walk(v.Elem(), field, into)
		}
	case reflect.Struct:
		for _, f := range l.holdersOf(v.Type()) {
			l.walk(v.Field(f.index), f.name, into)
		}
	case reflect.Map, reflect.Slice:
		h, size := into[field], int(v.Type().Elem().Size())
		if h.bytes += v.Len() * max(size, 1); size > 1 || v.Kind() == reflect.Map {
			h.items += v.Len()
		}
		into[field] = h
		fallthrough
	case reflect.Array:
		if l.mayHold(v.Type().Elem()) {
			for _, item := range v.Seq2() { // Any order: it only adds up.
				l.walk(item, field, into)
			}
		}
	default:
	}
}

// mayHold reports whether a value of the type can lead to a list or a map.
func (l *ledger) mayHold(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array:
		return l.mayHold(t.Elem())
	case reflect.Struct:
		return len(l.holdersOf(t)) > 0
	default:
		return t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice || t.Kind() == reflect.Map
	}
}
