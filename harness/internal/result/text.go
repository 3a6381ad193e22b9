package result

import (
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// MaxBrief bounds an error, a cause or a reason where it is only listed.
const MaxBrief = 400

// Clip cuts s to about limit bytes, between characters, and marks the cut.
func Clip(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	for limit > 0 && !utf8.RuneStart(s[limit]) {
		limit--
	}
	return s[:limit] + "…"
}

// hidden reports whether r would steer a terminal, break an XML parser or
// reorder the text around it.
func hidden(r rune) bool {
	return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) || r == 0xFFFE || r == 0xFFFF
}

// Visible spells out hidden characters and broken UTF-8, as \x1b. Newlines and
// tabs stay.
func Visible(s string) string {
	if !strings.ContainsFunc(s, func(r rune) bool { return r < ' ' || r > '~' }) {
		return s
	}
	var out strings.Builder
	for s = strings.ReplaceAll(s, "\r\n", "\n"); s != ""; {
		r, size := utf8.DecodeRuneInString(s)
		switch {
		case r == '\n' || r == '\t':
			out.WriteRune(r)
		case size == 1 && (r == utf8.RuneError || hidden(r)):
			fmt.Fprintf(&out, `\x%02x`, s[0])
		case hidden(r):
			fmt.Fprintf(&out, `\u%04x`, r)
		default:
			out.WriteRune(r)
		}
		s = s[size:]
	}
	return out.String()
}

// OneLine makes s safe to print within a line.
func OneLine(s string) string { return strings.ReplaceAll(Visible(s), "\n", `\n`) }

// Command joins args so that a POSIX shell splits them back. An argument with
// a control character or broken UTF-8 takes the $'...' form, to stay on one line.
func Command(args ...string) string {
	quoted := make([]string, len(args))
	for i, arg := range args {
		quoted[i] = quote(arg)
	}
	return strings.Join(quoted, " ")
}

func quote(arg string) string {
	const bare = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,/:@%"
	if arg != "" && arg[0] != '=' && strings.Trim(arg, bare) == "" {
		return arg
	}
	if utf8.ValidString(arg) && !strings.ContainsFunc(arg, hidden) {
		return "'" + strings.ReplaceAll(arg, "'", `'\''`) + "'"
	}
	var out strings.Builder
	for _, b := range []byte(arg) {
		if b < ' ' || b > '~' || b == '\'' || b == '\\' {
			fmt.Fprintf(&out, `\%03o`, b)
		} else {
			out.WriteByte(b)
		}
	}
	return "$'" + out.String() + "'"
}

// Count is n and its noun: "1 pixel", "12933 pixels".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return strconv.Itoa(n) + " " + noun + "s"
}

// String is the time as people say it: "40ms", "7.1s", "2m5s".
func (s Seconds) String() string {
	d := time.Duration(s * 1e9)
	switch {
	case s < 1:
		return d.Round(time.Millisecond).String()
	case s < 60:
		return d.Round(100 * time.Millisecond).String()
	}
	return d.Round(time.Second).String()
}
