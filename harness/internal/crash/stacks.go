package crash

import (
	"slices"
	"strconv"
	"strings"

	"github.com/treadlab/treadlab/internal/lazy"
)

// A Stack is a goroutine, or the calls that have allocated some memory.
type Stack struct {
	// Frames has the innermost first, and none of Go's runtime.
	Frames []Frame
	// State and Creator are a goroutine's, and Bytes the memory's.
	State   string
	Creator Frame
	Bytes   int64
}

var (
	stackHead = lazy.Regexp(`^(?:goroutine \d+ [^[]*\[([^],]+)|bytes (\d+))`)
	creator   = lazy.Regexp(`(?m)^created by (\S+).*\n\t(\S.*?:\d+)`)
)

// Stacks reads what runtime.Stack writes. In place of a goroutine's first line, one may have "bytes" and a number.
func Stacks(text string) (stacks []Stack) {
	for part := range strings.SplitSeq(text, "\n\n") {
		head := stackHead().FindStringSubmatch(part)
		if head == nil {
			continue
		}
		s := Stack{State: head[1]}
		s.Bytes, _ = strconv.ParseInt(head[2], 10, 64) // a goroutine has none
		for _, m := range goFrame().FindAllStringSubmatch(part, -1) {
			if !strings.HasPrefix(m[1], "runtime.") && !strings.HasPrefix(m[1], "internal/") {
				s.Frames = append(s.Frames, Frame{m[1], m[2]})
			}
		}
		if m := creator().FindStringSubmatch(part); m != nil {
			s.Creator = Frame{m[1], m[2]}
		}
		stacks = append(stacks, s)
	}
	return stacks
}

// IsLabs reports whether it is of nothing but the runtime, or the lab's patch.
func (s Stack) IsLabs() bool {
	return !slices.ContainsFunc(s.Frames, func(f Frame) bool { return !strings.HasPrefix(f.Function, "syscall.") })
}

// Origin says where a goroutine comes from. Go's library starts many in one place, so those go by where they are.
func (s Stack) Origin() string {
	if s.Creator.Place == "" || passesOn().MatchString(s.Creator.Function) {
		return "that wait in " + OwnFrame(s.Frames).Function
	}
	return "started at " + s.Creator.Place
}
