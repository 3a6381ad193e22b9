package peek

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

const maxValues, maxDepth = 500_000, 1000

// Data is a copy of a value: nil, a bool, int64, uint64, float64, string, List or Object.
type Data any

// A List is an array or a slice.
type List []Data

// An Object is a struct, with its fields in order, or a map, with its keys in order.
type Object []Member

// A Member's key is a string, a whole number or a bool.
type Member struct{ Key, Value Data }

var (
	packagePath = regexp.MustCompile(`[\w.\-/%~]*/`)
	// machinery has the packages whose objects are no part of a game's state, and would bring much of the program with them.
	machinery = regexp.MustCompile(`^(github\.com/hajimehoshi/ebiten|golang\.org/x/image|bufio|context|crypto|database|image|internal|log|net|os|reflect|regexp|runtime|sync|time)[./]`)
)

// short gives a type's name as its source has it.
func short(name string) string { return packagePath.ReplaceAllString(name, "") }

// isLeftOut says that a field of this type, or a pointer to it, is not copied with what holds it.
func (t *goType) isLeftOut(isPointedAt bool) bool {
	switch t.kind {
	case reflect.Func, reflect.Chan, reflect.UnsafePointer, reflect.Uintptr, reflect.Invalid:
		return true
	case reflect.Struct:
		return strings.HasPrefix(t.name, "sync.") || isPointedAt && t.isMachinery
	default:
		return false
	}
}

// copyOf reports false for what is left out. The value that a path names, which is at the top, never is.
func (l *Look) copyOf(v value, isTop bool) (_ Data, kept bool) {
	if l.values++; l.values > maxValues || len(l.open) > maxDepth {
		l.fail("it holds more than the limit of %d values, or is over %d deep. Name a part of it, as in enemies[:].health", maxValues, maxDepth)
	}
	var heldType string
	isPointedAt := false
	for hops := 0; ; hops++ {
		next, followed := l.follow(v)
		if isPointedAt = isPointedAt || v.kind == reflect.Pointer; !followed || l.err != nil {
			break
		}
		switch {
		case next.at == 0:
			return nil, true
		case hops == maxDepth:
			return "<cycle>", true
		case v.kind == reflect.Interface:
			heldType = next.name
		}
		v = next
	}
	switch {
	case l.err != nil:
		return nil, false
	case v.isLeftOut(isPointedAt) && (!isTop || v.kind != reflect.Struct):
		return "<" + short(v.name) + ">", isTop
	case v.kind < reflect.Array || v.kind == reflect.String:
		return l.scalar(v), true
	case !isTop && v.size > 0 && slices.Contains(l.open, v):
		return "<cycle>", true
	}
	l.open = append(l.open, v)
	defer func() { l.open = l.open[:len(l.open)-1] }()
	switch {
	case v.name == "time.Time":
		return l.time(v), true
	case v.name == "sync/atomic.Bool":
		return l.word(v.at, 4) != 0, true
	case v.kind == reflect.Struct:
		return l.object(v, heldType), true
	case v.kind == reflect.Slice && v.elem.name == "uint8":
		return l.text(v), true
	}
	return l.each(v, func(item value) (Data, bool) {
		data, kept := l.copyOf(item, false)
		if !kept {
			data = nil
		}
		return data, true
	}), true
}

func (l *Look) scalar(v value) Data {
	switch v.kind {
	case reflect.String:
		return l.text(v)
	case reflect.Complex64, reflect.Complex128:
		part := value{v.at, &goType{kind: v.kind - reflect.Complex64 + reflect.Float32, size: v.size / 2}}
		return List{l.scalar(part), l.scalar(part.plus(1))}
	case reflect.Bool:
		return l.word(v.at, 1) != 0
	case reflect.Float32: // as Go prints it, so that 0.1 is 0.1
		f, _ := strconv.ParseFloat(fmt.Sprint(math.Float32frombits(uint32(l.word(v.at, 4)))), 64)
		return f
	case reflect.Float64:
		return math.Float64frombits(l.word(v.at, 8))
	case reflect.Int, reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64:
		unused := 64 - 8*v.size
		return int64(l.word(v.at, v.size)<<unused) >> unused
	default:
		return l.word(v.at, v.size)
	}
}

func (l *Look) time(v value) Data {
	const hasMonotonic, nanosecondBits = 1 << 63, 30
	wall, seconds, epoch := l.word(l.internal(v, "wall").at, 8), int64(l.word(l.internal(v, "ext").at, 8)), time.Time{}
	if wall&hasMonotonic != 0 {
		seconds, epoch = int64(wall&^hasMonotonic>>nanosecondBits), time.Date(1885, 1, 1, 0, 0, 0, 0, time.UTC)
	}
	return time.Unix(epoch.Unix()+seconds, int64(wall&(1<<nanosecondBits-1))).UTC().Format(time.RFC3339Nano)
}

// object gives a struct the fields that it embeds too, since Go lets them be named so.
func (l *Look) object(v value, heldType string) Object {
	object, promoted := Object{}, Object{}
	if heldType != "" {
		object = append(object, Member{"_type", short(heldType)})
	}
	for _, f := range v.fields {
		if f.name == "_" {
			continue
		}
		data, kept := l.copyOf(value{v.at + f.offset, f.goType}, false)
		if inner, is := data.(Object); is && f.embedded && (f.kind == reflect.Struct || f.kind == reflect.Pointer) {
			promoted = append(promoted, inner...)
		} else if kept && data != nil {
			object = append(object, Member{f.name, data})
		}
	}
	for _, m := range promoted {
		if name, _ := m.Key.(string); v.member(name).goType == nil && !slices.ContainsFunc(object, func(own Member) bool { return own.Key == m.Key }) {
			object = append(object, m)
		}
	}
	return object
}

// each gives what take makes of the items of an array, a slice or a map.
func (l *Look) each(v value, take func(item value) (_ Data, kept bool)) Data {
	list := List{}
	if v.kind != reflect.Map {
		first, length := l.items(v)
		for i := uint64(0); i < length && l.err == nil; i++ {
			if data, kept := take(first.plus(i)); kept {
				list = append(list, data)
			}
		}
		return list
	}
	object := Object{}
	for _, entry := range l.entries(v) {
		key, _ := l.copyOf(entry[0], false)
		if data, kept := take(entry[1]); kept {
			object = append(object, Member{key, data})
		}
	}
	if v.key.kind == reflect.String || v.key.kind < reflect.Uintptr {
		slices.SortFunc(object, func(a, b Member) int { return compareKeys(a.Key, b.Key) })
		return object
	}
	for _, m := range object { // such a key cannot be one in Lua or JSON
		list = append(list, Object{{"key", m.Key}, {"value", m.Value}})
	}
	slices.SortFunc(list, func(a, b Data) int { return bytes.Compare(AppendJSON(nil, a), AppendJSON(nil, b)) })
	return list
}

func compareKeys(a, b Data) int {
	x, y := reflect.ValueOf(a), reflect.ValueOf(b)
	switch {
	case x.CanInt() && y.CanInt():
		return cmp.Compare(x.Int(), y.Int())
	case x.CanUint() && y.CanUint():
		return cmp.Compare(x.Uint(), y.Uint())
	}
	return cmp.Compare(fmt.Sprint(a), fmt.Sprint(b))
}

// AppendJSON loses nothing: what JSON cannot hold, such as NaN or bytes that are no text, is spelt in a string.
func AppendJSON(text []byte, data Data) []byte {
	switch d := data.(type) {
	case nil:
		return append(text, "null"...)
	case string:
		if !utf8.ValidString(d) {
			d = strconv.Quote(d)
		}
		quoted, _ := json.Marshal(d) // any string will do
		return append(text, quoted...)
	case float64:
		if math.IsNaN(d) || math.IsInf(d, 0) {
			return AppendJSON(text, fmt.Sprint(d))
		}
		return strconv.AppendFloat(text, d, 'g', -1, 64)
	case List:
		text = append(text, '[')
		for _, item := range d {
			text = append(AppendJSON(text, item), ',')
		}
		return append(bytes.TrimSuffix(text, []byte(",")), ']')
	case Object:
		text = append(text, '{')
		for _, m := range d {
			text = append(AppendJSON(append(AppendJSON(text, fmt.Sprint(m.Key)), ':'), m.Value), ',')
		}
		return append(bytes.TrimSuffix(text, []byte(",")), '}')
	}
	return fmt.Append(text, data)
}
