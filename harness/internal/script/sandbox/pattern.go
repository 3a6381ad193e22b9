package sandbox

import (
	"context"
	"strings"

	lua "github.com/yuin/gopher-lua"
)

const (
	maxCaptures   = 32
	maxBacktracks = 5000 // choices open at once
	stepsPerPoll  = 1 << 12
)

// What a capture's end holds in place of an offset.
const (
	stillOpen    = -1
	positionOnly = -2
)

type capture struct{ start, end int }

// matcher matches Lua patterns by backtracking. Unlike gopher-lua's it knows
// %f, and it stops when the state's context ends.
type matcher struct {
	state         *State
	text, pattern string
	anchored      bool

	start, end   int // of the last match
	captures     []capture
	steps, depth int
}

func (s *State) newMatcher(text, pattern string) *matcher {
	pattern, anchored := strings.CutPrefix(pattern, "^")
	return &matcher{state: s, text: text, pattern: pattern, anchored: anchored}
}

// find looks for the first match that starts at from or later.
func (m *matcher) find(from int) bool {
	for m.start = from; m.start <= len(m.text); m.start++ {
		m.captures = m.captures[:0]
		if m.try(m.start, m.pattern) {
			return true
		}
		if m.anchored {
			break
		}
	}
	return false
}

func (m *matcher) captured() []lua.LValue {
	values := make([]lua.LValue, len(m.captures))
	for i, c := range m.captures {
		switch c.end {
		case stillOpen:
			m.state.Raise("unfinished capture")
		case positionOnly:
			values[i] = lua.LNumber(c.start + 1)
		default:
			values[i] = lua.LString(m.text[c.start:c.end])
		}
	}
	return values
}

// results is the captures, or the whole match if there are none.
func (m *matcher) results() []lua.LValue {
	if len(m.captures) == 0 {
		return []lua.LValue{lua.LString(m.text[m.start:m.end])}
	}
	return m.captured()
}

// try reports whether pattern matches at offset at, and sets m.end if so.
func (m *matcher) try(at int, pattern string) bool {
	if m.steps++; m.steps%stepsPerPoll == 0 && m.state.ctx.Err() != nil {
		m.state.Halt(context.Cause(m.state.ctx))
	}
	if m.depth++; m.depth > maxBacktracks {
		m.state.Raise("pattern too complex")
	}
	matched := m.sequence(at, pattern)
	m.depth--
	return matched
}

func (m *matcher) sequence(at int, pattern string) bool {
	for pattern != "" {
		var ok bool
		switch {
		case pattern == "$":
			m.end = at
			return at == len(m.text)
		case strings.HasPrefix(pattern, "()"):
			return m.open(capture{at, positionOnly}, pattern[2:])
		case pattern[0] == '(':
			return m.open(capture{at, stillOpen}, pattern[1:])
		case pattern[0] == ')':
			return m.close(at, pattern[1:])
		case strings.HasPrefix(pattern, "%b"):
			at, pattern, ok = m.balanced(at, pattern[2:])
		case strings.HasPrefix(pattern, "%f"):
			pattern, ok = m.frontier(at, pattern[2:])
		case len(pattern) > 1 && pattern[0] == '%' && isDigit(pattern[1]):
			earlier := m.earlier(int(pattern[1]) - '1')
			at, pattern, ok = at+len(earlier), pattern[2:], strings.HasPrefix(m.text[at:], earlier)
		default:
			class, rest := m.cutClass(pattern)
			if rest != "" && strings.IndexByte("?*+-", rest[0]) >= 0 {
				return m.repeat(at, class, rest[0], rest[1:])
			}
			at, pattern, ok = at+1, rest, m.holds(at, class)
		}
		if !ok {
			return false
		}
	}
	m.end = at
	return true
}

func (m *matcher) repeat(at int, class string, quantifier byte, rest string) bool {
	switch quantifier {
	case '?':
		return m.holds(at, class) && m.try(at+1, rest) || m.try(at, rest)
	case '-':
		for ; !m.try(at, rest); at++ {
			if !m.holds(at, class) {
				return false
			}
		}
		return true
	}
	end := at
	for m.holds(end, class) {
		end++
	}
	if quantifier == '+' {
		at++
	}
	for ; end >= at; end-- {
		if m.try(end, rest) {
			return true
		}
	}
	return false
}

func (m *matcher) open(c capture, rest string) bool {
	if len(m.captures) == maxCaptures {
		m.state.Raise("too many captures")
	}
	m.captures = append(m.captures, c)
	if m.try(c.start, rest) {
		return true
	}
	m.captures = m.captures[:len(m.captures)-1]
	return false
}

func (m *matcher) close(at int, rest string) bool {
	i := len(m.captures) - 1
	for i >= 0 && m.captures[i].end != stillOpen {
		i--
	}
	if i < 0 {
		m.state.Raise("invalid pattern capture")
	}
	m.captures[i].end = at
	if m.try(at, rest) {
		return true
	}
	m.captures[i].end = stillOpen
	return false
}

func (m *matcher) earlier(index int) string {
	if index < 0 || index >= len(m.captures) || m.captures[index].end < 0 {
		m.state.Raise("invalid capture index")
	}
	return m.text[m.captures[index].start:m.captures[index].end]
}

func (m *matcher) balanced(at int, pattern string) (end int, rest string, ok bool) {
	if len(pattern) < 2 {
		m.state.Raise("unbalanced pattern")
	}
	if !strings.HasPrefix(m.text[at:], pattern[:1]) {
		return 0, "", false
	}
	for end, depth := at+1, 1; end < len(m.text); end++ {
		switch m.text[end] {
		case pattern[1]:
			if depth--; depth == 0 {
				return end + 1, pattern[2:], true
			}
		case pattern[0]:
			depth++
		}
	}
	return 0, "", false
}

func (m *matcher) frontier(at int, pattern string) (rest string, ok bool) {
	if !strings.HasPrefix(pattern, "[") {
		m.state.Raise("missing '[' after '%%f' in pattern")
	}
	set, rest := m.cutClass(pattern)
	var before, after byte
	if at > 0 {
		before = m.text[at-1]
	}
	if at < len(m.text) {
		after = m.text[at]
	}
	return rest, !inClass(before, set) && inClass(after, set)
}

// cutClass splits off the part of pattern that stands for one character.
func (m *matcher) cutClass(pattern string) (class, rest string) {
	switch pattern[0] {
	case '%':
		if len(pattern) == 1 {
			m.state.Raise("malformed pattern (ends with '%%')")
		}
		return pattern[:2], pattern[2:]
	case '[':
		first := len(pattern) - len(strings.TrimPrefix(pattern[1:], "^"))
		for i := first; i < len(pattern); i++ {
			if pattern[i] == '%' {
				i++
			} else if pattern[i] == ']' && i > first {
				return pattern[:i+1], pattern[i+1:]
			}
		}
		m.state.Raise("malformed pattern (missing ']')")
	}
	return pattern[:1], pattern[1:]
}

func (m *matcher) holds(at int, class string) bool {
	return at < len(m.text) && inClass(m.text[at], class)
}

// inClass reports whether c is one of a pattern's class, such as x, ., %d or [^a-z].
func inClass(c byte, class string) bool {
	switch class[0] {
	case '.':
		return true
	case '%':
		return inNamedClass(c, class[1])
	case '[':
		set, negated := strings.CutPrefix(class[1:len(class)-1], "^")
		return inSet(c, set) != negated
	}
	return c == class[0]
}

func inSet(c byte, set string) bool {
	for set != "" {
		found, width := c == set[0], 1
		if set[0] == '%' && len(set) > 1 {
			found, width = inNamedClass(c, set[1]), 2
		} else if len(set) > 2 && set[1] == '-' {
			found, width = set[0] <= c && c <= set[2], 3
		}
		if found {
			return true
		}
		set = set[width:]
	}
	return false
}

// lowerBit is what sets an ASCII letter in lower case.
const lowerBit = 'a' - 'A'

func inNamedClass(c, name byte) bool {
	var found bool
	switch name | lowerBit {
	case 'a':
		found = isLetter(c)
	case 'c':
		found = c < ' ' || c == 0x7f
	case 'd':
		found = isDigit(c)
	case 'l':
		found = c-'a' < 26
	case 'p':
		found = c > ' ' && c < 0x7f && !isLetter(c) && !isDigit(c)
	case 's':
		found = strings.IndexByte(spaces, c) >= 0
	case 'u':
		found = c-'A' < 26
	case 'w':
		found = isLetter(c) || isDigit(c)
	case 'x':
		found = isDigit(c) || (c|lowerBit)-'a' < 6
	case 'z':
		found = c == 0
	default:
		return c == name
	}
	return found == (name&lowerBit != 0)
}

func isLetter(c byte) bool { return (c|lowerBit)-'a' < 26 }
func isDigit(c byte) bool  { return c-'0' < 10 }
