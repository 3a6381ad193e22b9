package sandbox

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"unicode/utf8"

	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"
	"github.com/yuin/gopher-lua/parse"

	"github.com/treadlab/treadlab/internal/usertext"
	"github.com/treadlab/treadlab/internal/wholefile"
)

const maxSource = 4 << 20

// Sources compiles each file once, for all the states that share it. The zero
// value is ready. It is not safe for concurrent use.
type Sources struct {
	compiled map[string]*lua.FunctionProto
}

func (s *Sources) compile(path string) (*lua.FunctionProto, error) {
	if proto, ok := s.compiled[path]; ok {
		return proto, nil
	}
	name := filepath.ToSlash(path)
	text, err := ReadSource(path)
	if err != nil {
		return nil, fmt.Errorf("%s:1: %w", name, err)
	}
	proto, err := compile(hideShebang(text), name)
	if err != nil {
		return nil, err
	}
	if s.compiled == nil {
		s.compiled = map[string]*lua.FunctionProto{}
	}
	s.compiled[path] = proto
	return proto, nil
}

func hideShebang(text string) string {
	if strings.HasPrefix(text, "#") {
		return "-- " + text
	}
	return text
}

// ReadSource gives a script as UTF-8, with no byte order mark.
func ReadSource(path string) (string, error) {
	data, err := wholefile.Head(path, 2*maxSource+4) // enough to pass the limit in UTF-16 too
	if err == nil {
		data, err = usertext.Decode(data)
	}
	if len(data) > maxSource {
		return "", fmt.Errorf("the script is over the limit of %d MiB", maxSource>>20)
	}
	return string(data), err
}

// compile gives errors that start with file:line.
func compile(text, name string) (proto *lua.FunctionProto, err error) {
	chunk, err := parse.Parse(strings.NewReader(text), name)
	if err == nil {
		chunk, err = rewrite(chunk)
	}
	if err == nil {
		proto, err = lua.Compile(chunk, name)
	}
	if err == nil {
		err = patchBytecode(proto)
	}
	if err != nil {
		return nil, syntaxError(err, text, name)
	}
	return proto, nil
}

const atTheEnd = " at the end of the file: is an 'end', a bracket or a quote missing?"

func syntaxError(err error, text, name string) error {
	line := 1
	var message string
	var parsing *parse.Error
	var compiling *lua.CompileError
	switch {
	case errors.As(err, &compiling):
		line, message = max(compiling.Line, 1), compiling.Message
	case !errors.As(err, &parsing):
		message = err.Error()
	case parsing.Pos.Line == parse.EOF:
		line = strings.Count(strings.TrimRight(text, " \t\r\n"), "\n") + 1
		message = parsing.Message + atTheEnd
	default:
		line = parsing.Pos.Line
		if parsing.Message == "unterminated string" && parsing.Pos.Column == 0 {
			line-- // the scanner has read the newline that cut the string off
		}
		message = fmt.Sprintf("%s near '%.40s'", parsing.Message, parsing.Token)
		if r := foreignAt(text, parsing.Pos); r != 0 {
			message = fmt.Sprintf("%#U cannot stand outside a string or comment; Lua needs plain quotes, spaces and letters", r)
		}
	}
	return fmt.Errorf("%s:%d: %s", name, line, message)
}

// foreignAt gives the character at pos if it is not ASCII, and else 0. The
// scanner itself reports only its first byte.
func foreignAt(text string, pos ast.Position) rune {
	lines := strings.Split(text, "\n")
	if pos.Line < 1 || pos.Line > len(lines) || pos.Column < 1 || pos.Column > len(lines[pos.Line-1]) {
		return 0
	}
	if r, size := utf8.DecodeRuneInString(lines[pos.Line-1][pos.Column-1:]); size > 1 {
		return r
	}
	return 0
}
