package script

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	lua "github.com/yuin/gopher-lua"

	"github.com/treadlab/treadlab/harness/internal/script/sandbox"
)

// maxJSONValues stops an encode of tables that share their parts over and over.
const maxJSONValues = 10_000_000

// jsonLibrary is the global json.
type jsonLibrary struct {
	state *sandbox.State
	null  *lua.LUserData
	// list is the metatable of an empty list, which Lua cannot tell from an empty object.
	list *lua.LTable
}

func (s *Script) openJSON() {
	j, library := &jsonLibrary{state: s.state, list: s.state.NewTable(0, 0)}, s.state.NewTable(0, 3)
	meta := s.state.NewTable(0, 3)
	meta.RawSetString("__name", lua.LString("json.null"))
	meta.RawSetString("__tostring", s.state.Func(func(ls *lua.LState) int { return push(ls, lua.LString("json.null")) }))
	meta.RawSetString("__metatable", lua.LFalse)
	j.list.RawSetString("__metatable", lua.LFalse)
	j.null = &lua.LUserData{Env: s.state.Globals(), Metatable: meta}
	library.RawSetString("null", j.null)
	library.RawSetString("encode", s.state.Func(j.encode))
	library.RawSetString("decode", s.state.Func(j.decode))
	s.state.Offer("json", library)
}

func (j *jsonLibrary) encode(ls *lua.LState) int {
	var text strings.Builder
	value, err := (&jsonEncoder{jsonLibrary: j}).toGo(ls.Get(1))
	if err == nil {
		encoder := json.NewEncoder(&text)
		encoder.SetEscapeHTML(false)
		err = encoder.Encode(value)
	}
	if err != nil {
		j.state.Raise("json.encode: %v", err)
	}
	return push(ls, lua.LString(strings.TrimSuffix(text.String(), "\n")))
}

type jsonEncoder struct {
	*jsonLibrary
	// open has the tables that lead to the value at hand, and keys the way through them.
	open   []*lua.LTable
	keys   []lua.LValue
	values int
}

func (e *jsonEncoder) refuse(why string) error {
	return fmt.Errorf("value%s %s", strings.Join(Each(e.keys[:min(len(e.keys), 20)], step), ""), why)
}

func (e *jsonEncoder) toGo(v lua.LValue) (any, error) {
	if e.values++; e.values > maxJSONValues {
		return nil, fmt.Errorf("it has more than the limit of %d values", maxJSONValues)
	}
	switch v := v.(type) {
	case lua.LBool:
		return bool(v), nil
	case lua.LNumber:
		if n := float64(v); !math.IsNaN(n) && !math.IsInf(n, 0) {
			return n, nil
		}
	case lua.LString:
		if !utf8.ValidString(string(v)) {
			return nil, e.refuse("is a string that is not UTF-8")
		}
		return string(v), nil
	case *lua.LTable:
		return e.table(v)
	}
	if v == lua.LNil || v == e.null {
		return json.RawMessage("null"), nil
	}
	return nil, e.refuse(fmt.Sprintf("is %s, which JSON cannot hold", show(v)))
}

func (e *jsonEncoder) table(table *lua.LTable) (any, error) {
	if slices.Contains(e.open, table) {
		return nil, e.refuse("is a table that holds itself")
	} else if len(e.open) == 1000 {
		return nil, e.refuse("is over 1000 tables deep")
	}
	asList := isList(table) && (table.Len() > 0 || table.Metatable == e.list)
	list, object := make([]any, table.Len()), map[string]any{}
	for key, value := range sandbox.Pairs(table) {
		if !asList && (key.Type() != lua.LTString || !utf8.ValidString(key.String())) {
			return nil, e.refuse(fmt.Sprintf("has the key %s; a table must be a list with no gaps, or have only text as keys", show(key)))
		}
		e.open, e.keys = append(e.open, table), append(e.keys, key)
		item, err := e.toGo(value)
		if e.open, e.keys = e.open[:len(e.open)-1], e.keys[:len(e.keys)-1]; err != nil {
			return nil, err
		} else if asList {
			list[int(key.(lua.LNumber))-1] = item
		} else {
			object[key.String()] = item
		}
	}
	if asList {
		return list, nil
	}
	return object, nil
}

func (j *jsonLibrary) decode(ls *lua.LState) int {
	text, ok := ls.Get(1).(lua.LString)
	if !ok {
		j.state.Raise("json.decode: text must be a string, got %s", show(ls.Get(1)))
	}
	data := bytes.TrimPrefix([]byte(text), []byte("\ufeff"))
	if bad, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(data, new(json.RawMessage))); ok {
		j.state.Raise("json.decode: %v, at byte %d of %d, in %q", bad, bad.Offset, len(data), data[max(bad.Offset-40, 0):min(int(bad.Offset)+40, len(data))])
	}
	var value any
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	_ = decoder.Decode(&value) // it has been checked
	return push(ls, j.toLua(value, lua.LNil))
}

func (j *jsonLibrary) toLua(value any, null lua.LValue) lua.LValue {
	switch v := value.(type) {
	case bool:
		return lua.LBool(v)
	case string:
		return lua.LString(v)
	case json.Number:
		n, err := v.Float64()
		if whole, wholeErr := v.Int64(); err != nil || !strings.ContainsAny(string(v), ".eE") && (wholeErr != nil || whole > maxExact || whole < -maxExact) {
			return lua.LString(v)
		}
		return lua.LNumber(n)
	case []any:
		list := j.state.NewTable(len(v), 0)
		for i, item := range v {
			list.RawSetInt(i+1, j.toLua(item, j.null))
		}
		if len(v) == 0 {
			list.Metatable = j.list
		}
		return list
	case map[string]any:
		object := j.state.NewTable(0, len(v))
		for _, key := range slices.Sorted(maps.Keys(v)) {
			object.RawSetString(key, j.toLua(v[key], lua.LNil))
		}
		return object
	}
	return null
}
