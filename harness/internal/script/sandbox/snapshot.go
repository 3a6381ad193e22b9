package sandbox

import (
	"context"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"

	lua "github.com/yuin/gopher-lua"
)

// maxSnapshot is how many values a snapshot may hold, so that its copies take
// little of a test's memory.
const maxSnapshot = 200_000

// Snapshot is all that some functions could change in a state, as it was.
type Snapshot struct {
	state      *State
	tables     map[*lua.LTable]lua.LTable
	upvalues   map[*lua.Upvalue]lua.LValue
	functions  map[*lua.LFunction]*lua.LTable // to their environments
	random     rand.PCG
	usedRandom bool
	identities map[lua.LValue]int
}

// Reachable is the set of tables, functions and userdata that any script can reach now.
func (s *State) Reachable() map[lua.LValue]bool {
	return reachable([]lua.LValue{s.Globals(), s.root.GetMetatable(lua.LString(""))})
}

// reachable returns nil if there is too much.
func reachable(queue []lua.LValue) map[lua.LValue]bool {
	seen := map[lua.LValue]bool{}
	for i := 0; i < len(queue); i++ {
		v := queue[i]
		if v == nil || v.Type() < lua.LTFunction || seen[v] {
			continue
		}
		seen[v] = true
		switch v := v.(type) {
		case *lua.LTable:
			queue = append(queue, v.Metatable)
			for key, value := range Pairs(v) {
				if queue = append(queue, key, value); len(queue) > maxSnapshot {
					return nil
				}
			}
		case *lua.LFunction:
			if v.IsG {
				continue
			}
			queue = append(queue, v.Env)
			for _, upvalue := range v.Upvalues {
				queue = append(queue, upvalue.Value())
			}
		}
	}
	return seen
}

// Snapshot saves what can be reached from builtin and roots. Go functions,
// userdata and coroutines may hold state that it cannot see, so it returns nil
// if it meets one that is not in builtin. It also does if there is too much.
func (s *State) Snapshot(builtin map[lua.LValue]bool, roots []lua.LValue) *Snapshot {
	values := reachable(slices.AppendSeq(slices.Clone(roots), maps.Keys(builtin)))
	if values == nil || len(s.coroutines) > 0 {
		return nil
	}
	saved := &Snapshot{
		state: s, random: *s.random, usedRandom: s.usedRandom, identities: maps.Clone(s.identities),
		tables: map[*lua.LTable]lua.LTable{}, upvalues: map[*lua.Upvalue]lua.LValue{}, functions: map[*lua.LFunction]*lua.LTable{},
	}
	for v := range values {
		table, _ := v.(*lua.LTable)
		fn, _ := v.(*lua.LFunction)
		switch {
		case table != nil:
			saved.tables[table] = cloneTable(*table)
		case fn != nil && !fn.IsG:
			saved.functions[fn] = fn.Env
			for _, upvalue := range fn.Upvalues {
				saved.upvalues[upvalue] = upvalue.Value()
			}
		case !builtin[v]:
			return nil
		}
	}
	s.idle = nil // a thread has an environment too, so every test starts with none
	return saved
}

// cloneTable copies gopher-lua's own fields, because the order of pairs depends
// even on keys that have been removed.
func cloneTable(table lua.LTable) lua.LTable {
	for _, field := range reflect.ValueOf(&table).Elem().Fields() {
		switch field := reflect.NewAt(field.Type(), field.Addr().UnsafePointer()).Interface().(type) {
		case *lua.LValue:
		case *[]lua.LValue:
			*field = slices.Clone(*field)
		case *map[lua.LValue]lua.LValue:
			*field = maps.Clone(*field)
		case *map[string]lua.LValue:
			*field = maps.Clone(*field)
		case *map[lua.LValue]int:
			*field = maps.Clone(*field)
		default:
			panic("gopher-lua's table has a field that cloneTable does not know")
		}
	}
	return table
}

// Restore puts the closed state back as it was, as if [New] had made it with ctx
// and config. It reports false if config's script or seed would have led to
// another state. A snapshot can be restored once.
func (saved *Snapshot) Restore(ctx context.Context, config Config) bool {
	s := saved.state
	if config.Path != s.config.Path || saved.usedRandom && config.Seed != s.config.Seed {
		return false
	}
	for table, contents := range saved.tables {
		*table = contents
	}
	for upvalue, value := range saved.upvalues {
		upvalue.SetValue(value)
	}
	for fn, env := range saved.functions {
		fn.Env = env
	}
	s.ctx, s.config, s.identities = ctx, config, saved.identities
	*s.random, s.usedRandom = saved.random, saved.usedRandom
	if !s.usedRandom {
		s.random.Seed(config.Seed, 0)
	}
	s.active, s.idle, s.halted, s.handling, s.running = nil, nil, nil, nil, nil
	clear(s.coroutines)
	return true
}
