package peek

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/treadlab/treadlab/internal/suggest"
)

const ebitengineUI = "github.com/hajimehoshi/ebiten/v2/internal/ui"

// Absent is the error of a path that leads to nothing now, but may at another time.
type Absent struct{ error }

func absent(format string, args ...any) error { return Absent{fmt.Errorf(format, args...)} }

// Read copies the value that a path names.
func (l *Look) Read(p *Path) (data Data, err error) {
	l.err, l.values, l.open = nil, 0, l.open[:0]
	v, steps, err := l.root(p)
	if err == nil {
		data, err = l.walk(v, steps, p.isLength, false)
	}
	// A name that no type has will never be found.
	if i := slices.IndexFunc(steps, l.isUnknown); i >= 0 && err == nil {
		err = fmt.Errorf("nothing in the program has a field %s", steps[i].field)
	} else if i >= 0 && errors.As(err, new(Absent)) {
		err = fmt.Errorf("nothing in the program has a field %s (%s)", steps[i].field, err.Error())
	}
	return data, cmp.Or(l.err, err)
}

// root gives where a path starts, and the steps from there. A field of the game comes before a variable of a package named game.
func (l *Look) root(p *Path) (_ value, steps []step, err error) {
	var name string
	if len(p.steps) > 0 {
		name = p.steps[0].field
	}
	packages := l.symbols.packagesNamed(p.root)
	owners := slices.DeleteFunc(slices.Clone(packages), func(pkg string) bool { return l.symbols.variables[pkg][name] == variable{} })
	if p.root == "game" && l.symbols.variables[ebitengineUI] != nil {
		game, err := l.game()
		if len(owners) == 0 || err == nil && l.field(game, name).goType != nil {
			return game, p.steps, err
		}
	}
	switch {
	case len(owners) == 1:
		return l.variable(owners[0], name), p.steps[1:], nil
	case len(owners) > 1:
		err = fmt.Errorf("the packages %s each have a variable %s; write one's path in quotes, as in %q.%[2]s", strings.Join(owners, " and "), name, owners[0])
	case len(packages) > 0:
		names := slices.DeleteFunc(slices.Sorted(maps.Keys(l.symbols.variables[packages[0]])), func(name string) bool { return strings.ContainsAny(name, "_$") })
		err = fmt.Errorf("the package %s has no variable %q that the program uses%s", p.root, name, suggest.Hint(name, names))
	case p.root == "game":
		err = errors.New("game is what was given to Ebitengine's RunGame, and this program has no Ebitengine; start from a package's variable, such as main.players")
	default:
		err = fmt.Errorf("the program has no package %s with variables; a path starts with game, or with a package's variable such as main.players", p.root)
	}
	return value{}, nil, err
}

// game gives what RunGame was given.
func (l *Look) game() (value, error) {
	v := l.variable(ebitengineUI, "theUI")
	for _, name := range []string{"context", "game", "game"} {
		if v, _ = l.reach(v); v.at == 0 {
			return v, absent("the program has not called RunGame yet")
		}
		if owner := v; l.field(owner, name).goType == nil {
			return l.internal(owner, name), nil // which fails
		}
		v = l.field(v, name)
	}
	v, _ = l.reach(v)
	return v, nil
}

// reach goes through all pointers and interfaces, and reports whether there was an interface. The address is 0 if one is nil.
func (l *Look) reach(v value) (_ value, dynamic bool) {
	for hops, followed := 0, true; followed && v.at != 0 && hops < maxDepth; hops++ {
		dynamic = dynamic || v.kind == reflect.Interface
		v, followed = l.follow(v)
	}
	return v, dynamic
}

// field finds one in a struct or in those that it embeds, the nearest first. Its type is nil if there is none.
func (l *Look) field(v value, name string) value {
	level := []value{v}
	for depth := 0; depth < 16 && len(level) > 0; depth++ { // a struct may embed a pointer to its own type
		var next []value
		for _, owner := range level {
			if found := owner.member(name); found.goType != nil && owner.at == 0 {
				return value{0, found.goType}
			} else if found.goType != nil {
				return found
			}
			for _, f := range owner.fields {
				if inner := (value{owner.at + f.offset, f.goType}); f.embedded && f.kind != reflect.Interface && owner.at != 0 {
					inner, _ = l.follow(inner)
					next = append(next, inner)
				}
			}
		}
		level = next
	}
	return value{}
}

// walk is told whether an interface has led here, in which case another type may be here at another time.
func (l *Look) walk(v value, steps []step, isLength, dynamic bool) (_ Data, err error) {
	if len(steps) == 0 && !isLength {
		data, _ := l.copyOf(v, true)
		return data, nil
	}
	v, held := l.reach(v)
	refuse := fmt.Errorf
	if dynamic = dynamic || held; dynamic {
		refuse = absent
	}
	if len(steps) == 0 {
		return l.length(v, refuse)
	}
	l.open = append(l.open, v)
	defer func() { l.open = l.open[:len(l.open)-1] }()
	s, hasItems := steps[0], v.kind == reflect.Slice || v.kind == reflect.Array || v.kind == reflect.Map
	switch {
	case v.at == 0 || l.err != nil:
		return nil, absent("%s is nil", s.of)
	case s.field != "":
		found := l.field(v, s.field)
		if found.goType == nil {
			return nil, refuse("%s is a %s, which has no field %s%s", s.of, short(v.name), s.field, suggest.Hint(s.field, v.fieldNames()))
		} else if found.at == 0 {
			return nil, absent("%s has %s by way of a nil pointer", s.of, s.field)
		}
		return l.walk(found, steps[1:], isLength, dynamic)
	case !hasItems:
		return nil, refuse("%s is a %s, which has no items", s.of, short(v.name))
	case s.hasIndex:
		if v, err = l.item(v, s, refuse); err != nil {
			return nil, err
		}
		return l.walk(v, steps[1:], isLength, dynamic)
	}
	return l.walkEach(v, steps[1:], isLength)
}

// walkEach leaves out the items in which the steps lead to nothing.
func (l *Look) walkEach(v value, steps []step, isLength bool) (_ Data, err error) {
	data := l.each(v, func(item value) (Data, bool) {
		data, itemErr := l.walk(item, steps, isLength, false)
		if _, is := errors.AsType[Absent](itemErr); !is || slices.ContainsFunc(steps, l.isUnknown) {
			err = cmp.Or(err, itemErr)
		}
		return data, itemErr == nil
	})
	return data, err
}

func (l *Look) isUnknown(s step) bool { return s.field != "" && !l.symbols.fieldNames[s.field] }

func (t *goType) fieldNames() (names []string) {
	for _, f := range t.fields {
		if names = append(names, f.name); f.embedded {
			names = append(names, f.fieldNames()...)
		}
	}
	return names
}

type refusal = func(format string, args ...any) error

func (l *Look) item(v value, s step, refuse refusal) (value, error) {
	if v.kind != reflect.Map {
		first, length := l.items(v)
		i, err := strconv.ParseUint(s.index, 10, 64)
		if err != nil || s.isText {
			return v, refuse("%s is a %s, whose indices are whole numbers from 0", s.of, short(v.name))
		} else if i >= length {
			return v, absent("%s has the length %d, so it has no item %d", s.of, length, i)
		}
		return first.plus(i), nil
	}
	if isText := v.key.kind == reflect.String; isText != s.isText || !isText && v.key.kind >= reflect.Uintptr {
		return v, refuse("%s is a %s, which cannot have the key %q; [:] gives all its values", s.of, short(v.name), s.index)
	}
	for _, entry := range l.entries(v) {
		if fmt.Sprint(l.scalar(entry[0])) == s.index {
			return entry[1], nil
		}
	}
	return v, absent("%s has no key %q", s.of, s.index)
}

func (l *Look) length(v value, refuse refusal) (Data, error) {
	switch {
	case v.at == 0:
		return nil, absent("what it measures is nil")
	case v.kind == reflect.Map:
		return int64(len(l.entries(v))), nil
	case v.kind == reflect.Slice || v.kind == reflect.Array || v.kind == reflect.String:
		_, length := l.items(v)
		return int64(length), nil
	}
	return nil, refuse("a %s has no length", short(v.name))
}
