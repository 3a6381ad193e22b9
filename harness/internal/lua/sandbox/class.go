package sandbox

import "strings"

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
	if !isLetter(name) {
		return c == name
	}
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
