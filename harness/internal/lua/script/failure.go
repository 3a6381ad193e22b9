package script

import (
	"errors"
	"fmt"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/treadlab/treadlab/harness/internal/lua/sandbox"
)

// Failure is why a test did not pass.
type Failure struct {
	// Skipped says that the test ended early without failing, and that
	// Message is just the reason.
	Skipped bool
	// Message starts with file:line, and Line is that line of the test file.
	Message string
	Line    int
	// Traceback lists the calls in progress, if there was more than one.
	Traceback string
	// Cause is what halted the script, such as the reason that the context ended.
	Cause error
}

type skip string

func (s skip) Error() string { return string(s) }

// Skip is the error with which a binding ends the test as skipped.
func Skip(reason string) error { return skip(reason) }

// SkipReason gives the reason in an error from Skip.
func SkipReason(err error) (string, bool) {
	reason, ok := errors.AsType[skip](err)
	return string(reason), ok
}

// FailureAt starts message with pos, unless it starts with a line of that file already.
func FailureAt(pos Pos, message string) *Failure {
	f := &Failure{Message: message}
	rest, inFile := strings.CutPrefix(message, pos.File+":")
	if _, err := fmt.Sscanf(rest, "%d:", &f.Line); !inFile || err != nil {
		f.Line, f.Message = pos.Line, pos.String()+": "+message
	}
	return f
}

func (s *Script) failure(thrown *sandbox.Error, fallback int) *Failure {
	message := thrown.Error()
	if !lua.LVCanConvToString(thrown.Value) {
		message = "error: " + s.describeThrown(thrown.Value)
	}
	f := FailureAt(s.here(thrown.Stack, fallback), message)
	f.Cause = thrown.Cause
	if len(thrown.Stack) > 1 {
		f.Traceback = "at " + strings.Join(Each(thrown.Stack, Pos.String), "\ncalled from ")
	}
	return f
}

// describeThrown lets an error object speak through its __tostring.
func (s *Script) describeThrown(v lua.LValue) string {
	if text, err := s.state.Call(metafield(v, "__tostring"), v); err == nil && len(text) > 0 {
		return plain(text[0])
	}
	return show(v)
}
