package script

import (
	"fmt"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/treadlab/treadlab/harness/internal/script/sandbox"
)

const shownDifferences = 12

// pair is two values at one place in two trees.
type pair struct {
	want, got lua.LValue
	key       lua.LValue
	parent    *pair
}

func (p *pair) path() string {
	path := ""
	for ; p.parent != nil && len(path) < shownBytes; p = p.parent {
		path = step(p.key) + path
	}
	if p.parent != nil {
		return "..." + path
	}
	return strings.TrimPrefix(path, ".")
}

// differences compares two values deeply, and returns where they differ, the
// shallowest places first. Tables may hold cycles, and be of any depth.
// As in luassert, inner tables that share an __eq are compared by it.
func differences(ls *lua.LState, want, got lua.LValue) []*pair {
	var found []*pair
	seen := map[[2]*lua.LTable]bool{}
	for queue := []*pair{{want: want, got: got}}; len(queue) > 0; queue = queue[1:] {
		p := queue[0]
		a, wantTable := p.want.(*lua.LTable)
		b, gotTable := p.got.(*lua.LTable)
		switch {
		case p.want == p.got:
		case !wantTable || !gotTable:
			found = append(found, p)
		case p.parent != nil && a.Metatable == b.Metatable && metafield(a, "__eq") != lua.LNil:
			if !ls.Equal(a, b) {
				found = append(found, p)
			}
		case !seen[[2]*lua.LTable{a, b}]:
			seen[[2]*lua.LTable{a, b}] = true
			for key, value := range sandbox.Pairs(a) {
				queue = append(queue, &pair{value, b.RawGet(key), key, p})
			}
			for key, value := range sandbox.Pairs(b) {
				if a.RawGet(key) == lua.LNil {
					queue = append(queue, &pair{lua.LNil, value, key, p})
				}
			}
		}
	}
	return found
}

func listDifferences(found []*pair) string {
	if found[0].parent == nil {
		return mismatch(found[0].want, found[0].got)
	}
	if len(found) == 1 {
		return fmt.Sprintf("the tables differ at %s: %s", found[0].path(), mismatch(found[0].want, found[0].got))
	}
	text := fmt.Sprintf("the tables differ in %d places:", len(found))
	for _, p := range found[:min(len(found), shownDifferences)] {
		text += fmt.Sprintf("\n  %s: %s", p.path(), mismatch(p.want, p.got))
	}
	if more := len(found) - shownDifferences; more > 0 {
		text += fmt.Sprintf("\n  and %d more", more)
	}
	return text
}

// mismatch points into long strings, where the eye would miss the place.
func mismatch(want, got lua.LValue) string {
	const long, lead = 60, 20
	a, wantText := want.(lua.LString)
	b, gotText := got.(lua.LString)
	if !wantText || !gotText || min(len(a), len(b)) < long {
		return fmt.Sprintf("expected %s, got %s", show(want), show(got))
	}
	at := 0
	for at < min(len(a), len(b)) && a[at] == b[at] {
		at++
	}
	around := func(text lua.LString) string { return show(text[max(0, at-lead):min(len(text), at+2*lead)]) }
	return fmt.Sprintf("the strings differ from byte %d; around it, expected %s, got %s", at+1, around(a), around(b))
}
