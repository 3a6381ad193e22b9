package statelines

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/treadlab/treadlab/harness/internal/result"
)

// maxFields bounds those named in one section.
const maxFields = 50

// absent stands for a field or an item that one side lacks.
type absent struct{}

// decode reads JSON that has been checked, with one spelling for each number.
func decode(data []byte) any { return decodeWith(data, respell) }

// ForScript reads a line's JSON. A whole number that a float would round comes as a string of its digits.
func ForScript(data []byte) any {
	return decodeWith(data, func(n json.Number) any {
		const exact = 1 << 53
		f, err := n.Float64()
		if whole, wholeErr := n.Int64(); err != nil || !strings.ContainsAny(string(n), ".eE") && (wholeErr != nil || whole > exact || whole < -exact) {
			return string(n)
		}
		return f
	})
}

// respell makes 1.0 and 1 the same, and keeps every digit of a large whole number.
func respell(n json.Number) any {
	if f, err := n.Float64(); err == nil && f == 0 {
		return json.Number("0")
	} else if err == nil && strings.ContainsAny(string(n), ".eE") {
		return json.Number(strconv.FormatFloat(f, 'f', -1, 64))
	}
	return n
}

func decodeWith(data []byte, number func(json.Number) any) (value any) {
	d := json.NewDecoder(bytes.NewReader(data))
	d.UseNumber()
	_ = d.Decode(&value)
	return mapNumbers(value, number)
}

func mapNumbers(value any, number func(json.Number) any) any {
	switch v := value.(type) {
	case json.Number:
		return number(v)
	case []any:
		for i := range v {
			v[i] = mapNumbers(v[i], number)
		}
	case map[string]any:
		for key := range v { // Any order: each stands alone.
			v[key] = mapNumbers(v[key], number)
		}
	}
	return value
}

// Canonical gives one spelling of a value, whatever its spaces, its numbers' form and its keys' order.
func Canonical(data json.RawMessage) []byte {
	text, _ := json.Marshal(decode(data)) // what was JSON can be again
	return text
}

func differences(fields []result.Field, path string, a, b any) []result.Field {
	objectA, isObjectA := a.(map[string]any)
	objectB, isObjectB := b.(map[string]any)
	listA, isListA := a.([]any)
	listB, isListB := b.([]any)
	switch {
	case len(fields) == maxFields:
	case isObjectA && isObjectB:
		both := maps.Clone(objectA)
		maps.Copy(both, objectB)
		for _, key := range slices.Sorted(maps.Keys(both)) {
			fields = differences(fields, path+"."+key, member(objectA, key), member(objectB, key))
		}
	case isListA && isListB:
		for i := range max(len(listA), len(listB)) {
			fields = differences(fields, fmt.Sprintf("%s[%d]", path, i), item(listA, i), item(listB, i))
		}
	case a != b: // their types differ, or can be compared
		fields = append(fields, result.Field{Path: result.Clip(path, 200), Host: valueOf(a), Peer: valueOf(b)})
	}
	return fields
}

func member(object map[string]any, key string) any {
	if v, ok := object[key]; ok {
		return v
	}
	return absent{}
}

func item(list []any, i int) any {
	if i < len(list) {
		return list[i]
	}
	return absent{}
}

func valueOf(v any) result.Value {
	if v == (absent{}) {
		return "(absent)"
	}
	text, _ := json.Marshal(v) // what was JSON can be again
	return result.ValueOfJSON(result.Clip(string(text), 400))
}
