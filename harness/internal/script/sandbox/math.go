package sandbox

import (
	"math"
	"math/bits"

	lua "github.com/yuin/gopher-lua"
)

func (s *State) mathLibrary() functions {
	return functions{
		"random": s.mathRandom,
		"randomseed": func(ls *lua.LState) int {
			s.usedRandom = true
			s.random.Seed(uint64(intArg(ls, 1)), 0)
			return 0
		},
		"modf": func(ls *lua.LState) int {
			n := numberArg(ls, 1)
			whole, fraction := math.Modf(n)
			if math.IsInf(n, 0) {
				fraction = math.Copysign(0, n)
			}
			return push(ls, lua.LNumber(whole), lua.LNumber(fraction))
		},
	}.with("math", 1, "abs acos asin atan ceil cos cosh deg exp floor frexp log log10 rad sin sinh sqrt tan tanh").
		with("math", 2, "atan2 fmod ldexp pow").with("math", math.MaxInt, "max min")
}

// mathRandom maps the generator's bits itself, so that a seed's draws do not
// rest on how a release of Go does it.
func (s *State) mathRandom(ls *lua.LState) int {
	s.usedRandom = true
	low, high := 1, 0
	switch ls.GetTop() {
	case 0:
		return push(ls, lua.LNumber(s.random.Uint64()>>11)/(1<<53))
	case 1:
		high = intArg(ls, 1)
	case 2:
		low, high = intArg(ls, 1), intArg(ls, 2)
	default:
		ls.RaiseError("wrong number of arguments")
	}
	if low > high {
		ls.ArgError(ls.GetTop(), "interval is empty")
	}
	offset, _ := bits.Mul64(s.random.Uint64(), uint64(high-low+1))
	return push(ls, lua.LNumber(low+int(offset)))
}
