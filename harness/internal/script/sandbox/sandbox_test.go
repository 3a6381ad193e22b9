package sandbox

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func runFile(ctx context.Context, path string, seed uint64) (string, *Error) {
	var out strings.Builder
	s := New(ctx, Config{Sources: &Sources{}, Path: path, Seed: seed, Print: func(line string) { out.WriteString(line + "\n") }})
	defer s.Close()
	failure := s.RunScript()
	return out.String(), failure
}

// inFolder writes files, given as name and text in turn, and works among them.
func inFolder(t *testing.T, files ...string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for i := 0; i < len(files); i += 2 {
		if err := errors.Join(os.MkdirAll(filepath.Dir(files[i]), 0o755), os.WriteFile(files[i], []byte(files[i+1]), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
}

func checkConformance(t *testing.T, got string) {
	t.Helper()
	want, err := os.ReadFile("testdata/conform.txt")
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(strings.Split(strings.ReplaceAll(string(want), "\r", ""), "\n"), strings.Split(got, "\n")); diff != "" {
		t.Errorf("-conform.txt +got:\n%s", diff)
	}
}

func TestBehavesAsLua51(t *testing.T) {
	got, failure := runFile(t.Context(), "testdata/conform.lua", 1)
	if failure != nil {
		t.Error(failure)
	}
	checkConformance(t, got)
}

func TestTheRecordIsLua51s(t *testing.T) {
	if _, err := exec.LookPath("lua5.1"); err != nil {
		t.Skip("lua5.1 is not installed")
	}
	got, err := exec.Command("lua5.1", "testdata/conform.lua").Output()
	if err != nil {
		t.Fatal(err)
	}
	checkConformance(t, string(got))
}

func TestOnlyTheSeedChangesARun(t *testing.T) {
	inFolder(t, "a.lua", `
		for _, library in ipairs { _G, math, string, table, package.loaded } do
			for name, value in pairs(library) do print(name, value) end
		end
		print({}, coroutine.create(print), ("%s"):format({}), math.random(), math.random(1e9))
		math.randomseed(7); local first = math.random()
		math.randomseed(7); assert(first == math.random())`)
	first, failure := runFile(t.Context(), "a.lua", 1)
	if failure != nil {
		t.Fatal(failure)
	}
	if again, _ := runFile(t.Context(), "a.lua", 1); again != first {
		t.Errorf("one seed, two outputs:\n%s", cmp.Diff(first, again))
	}
	if other, _ := runFile(t.Context(), "a.lua", 2); other == first {
		t.Error("another seed drew the same numbers")
	}
}

func TestErrorsNameTheLineAndCause(t *testing.T) {
	for text, want := range map[string]string{
		"\nx = = 1":                            "a.lua:2: syntax error near '='",
		"if x then\n\n\n":                      "a.lua:1: syntax error at the end of the file",
		"\nx = 'abc\ny = 1":                    "a.lua:2: unterminated string",
		"\nbreak":                              "a.lua:2: no loop to break",
		"\nfrobnicate(1)":                      "a.lua:2: attempt to call 'frobnicate', which is not a function",
		"local t\nreturn t.x":                  "a.lua:2: attempt to index a nil value with key 'x'",
		"\nprint(os.time())":                   "a.lua:2: attempt to index a nil value with key 'time' (scripts have no 'os'",
		"io.open('x')":                         "a.lua:1: attempt to index a nil value with key 'open' (scripts have no 'io'",
		"dofile('x')":                          "a.lua:1: attempt to call 'dofile', which is not a function (scripts have no",
		"\nx = 'a' .. {}":                      "a.lua:2: attempt to concatenate a table value",
		"\nstring.rep('x', 1e10)":              "a.lua:2: not enough memory",
		"s = 'x'\nwhile 1 do s=s..s end":       "a.lua:2: not enough memory",
		"function f()\nreturn 1 + f() end f()": "a.lua:2: stack overflow",
		"function f(...)\nreturn 1 + f(1, ...) end f()": "a.lua:2: stack overflow",
		"function f()\ncoroutine.wrap(f)() end f()":     "a.lua:2: stack overflow",
		"t = { [4e6] = 1 }\nwhile 1 do t[#t+1] = 1 end": "a.lua:2: not enough memory: a list may hold up to 4000000 items",
		"\nx = #nil":          "a.lua:2: attempt to get length of a nil value",
		"\nrequire 'nowhere'": "a.lua:2: module 'nowhere' not found",
		"\nrequire 'a'":       "a.lua:2: module 'a' requires itself",
		"x = " + strings.Repeat("{", 2000) + strings.Repeat("}", 2000): "a.lua:1: nested over 1000 levels",
		strings.Repeat(" ", maxSource+1):                               "a.lua:1: the script is over the limit of 4 MiB",
	} {
		inFolder(t, "a.lua", text)
		if _, failure := runFile(t.Context(), "a.lua", 1); failure == nil || !strings.HasPrefix(failure.Error(), want) {
			t.Errorf("%.40q: got %v, want %s", text, failure, want)
		}
	}
}

func TestNothingOutlastsTheContext(t *testing.T) {
	const loop = "local function loop()\nwhile true do end end\n"
	for _, text := range []string{
		loop + "loop()",
		loop + "return pcall(loop)",
		loop + "while true do xpcall(loop, loop) end",
		loop + "return coroutine.resume(coroutine.create(loop))",
		"\nreturn pcall(string.find, ('a'):rep(99), ('a*'):rep(30) .. 'b')",
	} {
		inFolder(t, "a.lua", text)
		late := errors.New("too late")
		ctx, cancel := context.WithTimeoutCause(t.Context(), 150*time.Millisecond, late)
		_, failure := runFile(ctx, "a.lua", 1)
		cancel()
		if failure == nil || !errors.Is(failure, late) || failure.Error() != "a.lua:2: too late" {
			t.Errorf("%q: got %v", text, failure)
		}
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "-- a comment\nprint(#[[a\nb]], require('модуль'), require('helper'), require('lib.helper'))\nerror('here')\n"
	utf16 := func(text string) string {
		out := []byte{0xff, 0xfe}
		for _, r := range text {
			out = append(out, byte(r), byte(r>>8))
		}
		return string(out)
	}
	for name, save := range map[string]func(string) string{
		"clean":       func(text string) string { return text },
		"BOM":         func(text string) string { return "\ufeff" + text },
		"CRLF":        func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") },
		"blank lines": func(text string) string { return text + "\n \n\n" },
		"#!":          func(text string) string { return "\ufeff" + strings.Replace(text, "--", "#!/usr/bin/env", 1) },
		"UTF-16":      utf16,
	} {
		inFolder(t, "my тесты/a.lua", save(clean), "my тесты/модуль.lua", save("--\nreturn 'beside'\n"), "lib/helper.lua", save("--\nreturn 'above'\n"))
		out, failure := runFile(t.Context(), "my тесты/a.lua", 1)
		if out != "3\tbeside\tabove\tabove\n" || failure == nil || failure.Error() != "my тесты/a.lua:4: here" {
			t.Errorf("%s: printed %q, failed with %v", name, out, failure)
		}
	}
}

func FuzzCompile(f *testing.F) {
	f.Add("local a, t = 010, {}\nt.x, a = a .. 'x' .. f(...), function() return 1 end")
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := compile(text, "a.lua"); err != nil && !strings.HasPrefix(err.Error(), "a.lua:") {
			t.Errorf("no file and line in %q", err)
		}
	})
}
