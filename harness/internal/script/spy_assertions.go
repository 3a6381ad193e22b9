package script

import (
	"fmt"
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/treadlab/treadlab/harness/internal/script/sandbox"
)

var callCount = IntegerFrom(0)

// spyAssertions follow assert.spy(s). Their judges get the spy as a first argument.
var spyAssertions = []assertion{
	{
		names: []string{"called"}, doc: "It was called, exactly `times` times if that is given.",
		params: Fields{Opt("times", callCount, "")}, judge: judgeCount("", func(got, want int) bool { return got == want }),
	},
	counted("at least", func(got, want int) bool { return got >= want }),
	counted("at most", func(got, want int) bool { return got <= want }),
	counted("more than", func(got, want int) bool { return got > want }),
	counted("less than", func(got, want int) bool { return got < want }),
	{
		names: []string{"called_with"}, doc: "The arguments of some call were the same as these.",
		params: Fields{Rest("arguments", Any, "")}, judge: judgeRecorded("calls", "call with"),
	},
	{
		names: []string{"returned_with"}, doc: "The results of some call were the same as these.",
		params: Fields{Rest("results", Any, "")}, judge: judgeRecorded("returnvals", "call that returned"),
	},
}

func counted(bound string, holds func(got, want int) bool) assertion {
	return assertion{
		names: []string{"called_" + strings.ReplaceAll(bound, " ", "_")}, doc: "It was called " + bound + " `times` times.",
		params: Fields{Req("times", callCount, "")}, judge: judgeCount(bound+" ", holds),
	}
}

// recorded lists the vals of each entry in one of a spy's lists.
func recorded(ls *lua.LState, list string) []lua.LValue {
	entries := ls.GetField(ls.Get(1), list)
	values := make([]lua.LValue, ls.ObjLen(entries))
	for i := range values {
		values[i] = ls.GetField(ls.GetTable(entries, lua.LNumber(i+1)), "vals")
	}
	return values
}

func judgeCount(bound string, holds func(got, want int) bool) func(*Script, *lua.LState) verdict {
	return func(_ *Script, ls *lua.LState) verdict {
		got := len(recorded(ls, "calls"))
		ok, times := got > 0, ""
		if want, given := ls.Get(2).(lua.LNumber); given {
			ok, times = holds(got, int(want)), " "+bound+timesText(int(want))
		}
		return verdict{holds: ok, explain: func(negated bool) string {
			return fmt.Sprintf("expected the spy %sto be called%s, but it was called %s", when(negated, "not "), times, timesText(got))
		}}
	}
}

func timesText(n int) string { return fmt.Sprintf("%d time%s", n, when(n != 1, "s")) }

func judgeRecorded(list, noun string) func(*Script, *lua.LState) verdict {
	return func(s *Script, ls *lua.LState) verdict {
		want, all := s.pack(sandbox.Arguments(ls, 2)), recorded(ls, list)
		holds := slices.ContainsFunc(all, func(got lua.LValue) bool { return len(differences(ls, want, got)) == 0 })
		return verdict{holds: holds, explain: func(negated bool) string {
			switch {
			case negated:
				return fmt.Sprintf("expected no %s %s, but there was one", noun, showPacked(ls, want))
			case len(all) == 0:
				return fmt.Sprintf("expected a %s %s, but there were no calls", noun, showPacked(ls, want))
			}
			return fmt.Sprintf("expected a %s %s, but the last of %d had %s", noun, showPacked(ls, want), len(all), showPacked(ls, all[len(all)-1]))
		}}
	}
}

func showPacked(ls *lua.LState, packed lua.LValue) string {
	var items []string
	count := int(lua.LVAsNumber(ls.GetField(packed, "n")))
	for i := range min(count, shownItems) {
		items = append(items, show(ls.GetTable(packed, lua.LNumber(i+1))))
	}
	return "(" + strings.Join(items, ", ") + when(count > shownItems, ", ...") + ")"
}
