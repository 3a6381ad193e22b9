package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"

	"github.com/treadlab/treadlab/harness"
)

// TestDocsExamplesRun gives each ```lua block of the manual, docs/tanks included,
// to `treadlab run --update`, in a folder of its own. It must pass. A block with
// no `it(` is wrapped in one, and the modules of scripts/lua/lib are at hand.
// A failure's line numbers are those of the page.
//
// HTML comments directly above a block, each on lines of its own, change that:
//
//	<!-- setup: local alice = lab:solo("alice") -->
//	    Lua that runs first. It may have several lines, but no Lua comment.
//	<!-- continues -->
//	    The page's previous example runs first, with its setup. Neither has `it(`.
//	<!-- fails: has no unit -->
//	    The run must fail, and print this text.
//	<!-- flags: --seeds 1..3 -->
//	    More words for the command line.
//	<!-- module: convoy -->
//	    The block is not run, but is what `require "convoy"` loads in later ones.
//	<!-- from: examples/tally.lua -->
//	    The block is not run here, but must be a part of that file, which `make examples` runs.
func TestDocsExamplesRun(t *testing.T) {
	count := 0
	for _, p := range manual(t) {
		examples, err := p.examples()
		if err != nil {
			t.Error(err)
		}
		for _, e := range examples {
			count++
			t.Run(fmt.Sprintf("%s:%d", strings.TrimPrefix(p.path, root), e.line), func(t *testing.T) {
				t.Parallel()
				if err := e.run(t); err != nil {
					t.Error(err)
				}
			})
		}
	}
	if count == 0 {
		t.Error("the manual has no examples")
	}
}

// A page is a Markdown file, read as GitHub reads it.
type page struct {
	path   string
	source []byte
	tree   ast.Node
}

func readPage(t *testing.T, path string) page {
	source := []byte(textOf(t, path))
	return page{path, source, goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))}
}

func manual(t *testing.T) (pages []page) {
	for _, pattern := range []string{"*.md", "docs/*.md", "docs/*/*.md"} {
		paths, _ := filepath.Glob(root + pattern) // only a bad pattern fails
		for _, path := range paths {
			pages = append(pages, readPage(t, path))
		}
	}
	return pages
}

func (p page) walk(visit func(ast.Node)) {
	_ = ast.Walk(p.tree, func(n ast.Node, entering bool) (ast.WalkStatus, error) { // nothing here fails
		if entering {
			visit(n)
		}
		return ast.WalkContinue, nil
	})
}

func (p page) html(block *ast.HTMLBlock) string {
	source := string(block.Lines().Value(p.source))
	if block.HasClosure() {
		source += string(block.ClosureLine.Value(p.source))
	}
	return source
}

type example struct {
	line                                    int // of its opening fence
	code, setup, fails, flags, module, from string
	before                                  []example // those above it on the page
	continues                               bool
}

var (
	directive = regexp.MustCompile(`(?s)^\s*<!--\s*(\w*):?\s*(.*?)\s*-->\s*$`)
	hasTest   = regexp.MustCompile(`\bit\s*\(`)
)

func (p page) examples() (all []example, err error) {
	p.walk(func(n ast.Node) {
		block, ok := n.(*ast.FencedCodeBlock)
		if !ok || !strings.EqualFold(string(block.Language(p.source)), "lua") {
			return
		}
		e := example{line: 1 + bytes.Count(p.source[:block.Info.Segment.Start], []byte("\n")), code: string(block.Lines().Value(p.source)), before: all}
		texts := map[string]*string{"setup": &e.setup, "fails": &e.fails, "flags": &e.flags, "module": &e.module, "from": &e.from}
		for above := n.PreviousSibling(); above != nil && above.Kind() == ast.KindHTMLBlock; above = above.PreviousSibling() {
			switch words := directive.FindStringSubmatch(p.html(above.(*ast.HTMLBlock))); {
			case words == nil:
			case words[1] == "continues" && len(all) > 0:
				e.continues = true
			case texts[words[1]] != nil && words[2] != "" && *texts[words[1]] == "":
				*texts[words[1]] = words[2]
			default:
				err = fmt.Errorf("%s:%d: the comment %q is unknown, empty or repeated; see TestDocsExamplesRun", p.path, e.line, strings.TrimSpace(words[0]))
			}
		}
		all = append(all, e)
	})
	return all, err
}

// body has the example's code at the lines where the page has it.
func (e example) body() string {
	start := ""
	if e.continues {
		start = e.before[len(e.before)-1].body()
	}
	return start + strings.ReplaceAll(e.setup, "\n", " ") + strings.Repeat("\n", e.line-strings.Count(start, "\n")) + e.code
}

func (e example) run(t *testing.T) error {
	if e.from != "" {
		words := func(text string) string { return strings.Join(strings.Fields(text), " ") }
		if !strings.Contains(words(textOf(t, root+e.from)), words(e.code)) {
			return fmt.Errorf("it is not a part of %s", e.from)
		}
		return nil
	}
	dir := t.TempDir()
	if err := os.CopyFS(filepath.Join(dir, "lib"), os.DirFS(root+harness.DefaultScripts+"/lib")); err != nil {
		return err
	}
	for _, earlier := range append([]example{e}, e.before...) {
		if earlier.module != "" {
			putText(t, filepath.Join(dir, earlier.module+".lua"), earlier.body())
		}
	}
	script, source := filepath.Join(dir, "example.lua"), e.body()
	if e.module != "" {
		source = fmt.Sprintf("require %q\n", e.module)
	}
	if !hasTest.MatchString(source) {
		source = `it("example", function() ` + source + "end)\n"
	}
	putText(t, script, source)

	args := []string{"treadlab", "run", script, "--update", "--jobs", "1", "--golden", filepath.Join(dir, "golden"), "--report", filepath.Join(dir, "report")}
	var out strings.Builder
	code := execute(t.Context(), append(args, strings.Fields(e.flags)...), &out, &out)
	switch {
	case e.fails == "" && code != exitOK:
		return fmt.Errorf("it exits %d:\n%s", int(code), &out)
	case e.fails != "" && (code != exitFailed || !strings.Contains(out.String(), e.fails)):
		return fmt.Errorf("it should fail with %q, and exits %d:\n%s", e.fails, int(code), &out)
	}
	return nil
}

func TestDocsExamplesCanFail(t *testing.T) {
	const a, z = "```lua\n", "\n```\n\n"
	path := filepath.Join(t.TempDir(), "page.md")
	for source, want := range map[string]string{
		"text\n\n" + a + "lab:wait(5)" + z:                    "example.lua:4: lab:wait",
		"<!-- fails: no unit -->\n" + a + "lab:wait(5)" + z:   "",
		"<!-- fails: other -->\n" + a + "lab:wait(5)" + z:     "it should fail",
		"<!-- fails: passed -->\n" + a + "lab:wait('1s')" + z: "it should fail",
		"<!-- setpu: x = 1 -->\n" + a + "x = 2" + z:           "unknown",
		"<!-- module: m -->\n" + a + "return 7" + z +
			"<!-- setup:\nlocal m =\nrequire 'm'\n-->\n" + a + "local n = m" + z +
			"<!-- continues -->\n<!-- flags: --seed 3 -->\n" + a + "assert(n == 7 and lab:seed() == 3)" + z +
			"<!-- continues -->\n" + a + "print(n)" + z: "example.lua:17: assertion failed",
	} {
		putText(t, path, source)
		examples, err := readPage(t, path).examples()
		for _, e := range examples {
			if err == nil {
				err = e.run(t)
			}
		}
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngot %v, want %q", source, err, want)
		}
	}
}
