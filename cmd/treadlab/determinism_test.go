package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// simulated says whether a file must give the same result on every run and CPU.
func simulated(file string) bool {
	return below(file, "game", "netsim", "internal/tcp", "harness/internal/rig", "harness/internal/tanks", "harness/internal/hunt", "harness/internal/script/calls", "harness/internal/programs/statelines") &&
		!below(file, "game/live", "game/window", "netsim/proxy", "harness/internal/tanks/remote", "harness/internal/rig/wallclock") && !strings.HasPrefix(file, "netsim/wall_") &&
		file != "harness/internal/script/calls/shrink.go" // which gives a shrink its wall time
}

func integersOnly(file string) bool { return below(file, "game/internal/sim", "game/internal/bot") }

// fenceFile waits on a channel for vnet's goroutines, which makes them synchronous.
const fenceFile = "netsim/fabric.go"

// A walk over a map is allowed where its line, or the one above, has a comment
// that starts "Any order:" and gives the reason.
var anyOrder = regexp.MustCompile(`^// [Aa]ny order: \S`)

// banned are functions and variables, as go/types names them.
var banned = map[string]*regexp.Regexp{
	"the wall clock":           regexp.MustCompile(`^time\.(Now|Since|Until|Sleep|After|AfterFunc|Tick|NewTimer|NewTicker)$|^context\.With(Timeout|Deadline)`),
	"a goroutine":              regexp.MustCompile(`^\(\*(sync\.WaitGroup|.*errgroup\.Group)\)\.(Try)?Go$|^context\.AfterFunc$`),
	"global rand":              regexp.MustCompile(`^math/rand(/v2)?\.([^N]|N$|Norm)|^crypto/rand\.|^hash/maphash\.MakeSeed$`),
	"maths that varies by CPU": regexp.MustCompile(`^math\.((Sin|Cos|Tan|Asin|Acos|Atan)\w*|Hypot|Cbrt|Pow|Exp\w*|Log\w*)$`),
	"an unordered map":         regexp.MustCompile(`^maps\.(Keys|Values|All)$|^\(reflect\.Value\)\.Map(Keys|Range)$|^\(\*sync\.Map\)\.Range$`),
}

// An inspector reads packages with their types, from the compiler's export data.
type inspector struct {
	fset     *token.FileSet
	importer types.Importer
	packages map[string][]string // the files of each of ours, from the top of the checkout
}

func newInspector(t *testing.T) inspector {
	list := exec.Command("go", "list", "-export", "-deps", "-json=ImportPath,Export,GoFiles", ".")
	list.Stderr = t.Output()
	out, err := list.Output()
	if err != nil {
		t.Fatal("go list: ", err)
	}
	in, exports := inspector{fset: token.NewFileSet(), packages: map[string][]string{}}, map[string]string{}
	for stream := json.NewDecoder(bytes.NewReader(out)); stream.More(); {
		var p struct {
			ImportPath, Export string
			GoFiles            []string
		}
		if err := stream.Decode(&p); err != nil {
			t.Fatal(err)
		}
		exports[p.ImportPath] = p.Export
		if dir, ours := strings.CutPrefix(p.ImportPath, module); ours {
			for _, file := range p.GoFiles {
				in.packages[dir] = append(in.packages[dir], path.Join(dir, file))
			}
		}
	}
	in.importer = importer.ForCompiler(in.fset, "gc", func(name string) (io.ReadCloser, error) { return os.Open(exports[name]) })
	return in
}

// inspect gives "file:line: what" for each fault in one package's sources.
func (in inspector) inspect(t *testing.T, sources map[string]string) (faults []string) {
	var files []*ast.File
	for name, source := range sources {
		file, err := parser.ParseFile(in.fset, name, source, parser.ParseComments)
		if err != nil {
			t.Fatal(err)
		}
		files = append(files, file)
	}
	info := &types.Info{Types: map[ast.Expr]types.TypeAndValue{}, Uses: map[*ast.Ident]types.Object{}}
	if _, err := (&types.Config{Importer: in.importer}).Check("inspected", in.fset, files, info); err != nil {
		t.Fatal(err)
	}
	for _, file := range files {
		name := in.fset.File(file.Pos()).Name()
		if !simulated(name) {
			continue
		}
		ast.PreorderStack(file, nil, func(n ast.Node, stack []ast.Node) bool {
			what, line := faultOf(n, info, name), in.fset.Position(n.Pos()).Line
			if what != "" && (what != "an unordered map" || !sortedAtOnce(stack) && !in.excused(file, line)) {
				faults = append(faults, fmt.Sprintf("%s:%d: %s", name, line, what))
			}
			return true
		})
	}
	slices.Sort(faults)
	return slices.Compact(faults)
}

func faultOf(n ast.Node, info *types.Info, file string) string {
	if e, ok := n.(ast.Expr); ok && integersOnly(file) && info.Types[e].Type != nil {
		basic, ok := info.Types[e].Type.Underlying().(*types.Basic)
		if ok && basic.Info()&(types.IsFloat|types.IsComplex) != 0 && basic.Info()&types.IsUntyped == 0 {
			return "a float"
		}
	}
	switch n := n.(type) {
	case *ast.GoStmt:
		return "a goroutine"
	case *ast.ChanType, *ast.SelectStmt, *ast.SendStmt:
		if file != fenceFile {
			return "a channel"
		}
	case *ast.RangeStmt:
		if isMap(info.TypeOf(n.X)) {
			return "an unordered map"
		}
	case *ast.Ident:
		for what, names := range banned {
			if names.MatchString(fullName(info.Uses[n])) {
				return what
			}
		}
	}
	return ""
}

// isMap also knows a type parameter such as M ~map[K]V.
func isMap(t types.Type) bool {
	if constraint, ok := t.Underlying().(*types.Interface); ok {
		return strings.Contains(constraint.String(), "map[")
	}
	_, ok := t.Underlying().(*types.Map)
	return ok
}

func fullName(o types.Object) string {
	switch o := o.(type) {
	case *types.Func:
		return o.FullName()
	case *types.Var:
		if o.Kind() == types.PackageVar {
			return o.Pkg().Path() + "." + o.Name()
		}
	}
	return ""
}

// sortedAtOnce knows the parents of Keys in slices.Sorted(maps.Keys(m)).
func sortedAtOnce(stack []ast.Node) bool {
	call, ok := stack[max(0, len(stack)-3)].(*ast.CallExpr)
	return ok && strings.HasPrefix(types.ExprString(call.Fun), "slices.Sorted")
}

func (in inspector) excused(file *ast.File, line int) bool {
	return slices.ContainsFunc(file.Comments, func(group *ast.CommentGroup) bool {
		end := in.fset.Position(group.End()).Line
		return (end == line || end == line-1) && slices.ContainsFunc(group.List, func(c *ast.Comment) bool { return anyOrder.MatchString(c.Text) })
	})
}

func TestSimulatedCodeIsDeterministic(t *testing.T) {
	in := newInspector(t)
	if in.packages["game/internal/sim"] == nil {
		t.Fatal("go list did not give the rules' package")
	}
	for _, files := range in.packages {
		if !slices.ContainsFunc(files, simulated) {
			continue
		}
		sources := map[string]string{}
		for _, file := range files {
			sources[file] = textOf(t, root+file)
		}
		for _, fault := range in.inspect(t, sources) {
			t.Errorf("%s, in simulated code", fault)
		}
	}
}

func TestEachRuleOfDeterminismCanFail(t *testing.T) {
	const head = `package p; import ("context"; secure "crypto/rand"; "maps"; "math"; "math/rand/v2"; "slices"; "sync"; clock "time")
var _, _, _, _, _, _, _ = context.TODO, (*rand.Rand).Int, maps.Clone[map[int]int], math.MaxInt, slices.Max[[]int], sync.OnceFunc, clock.Second
func f[M ~map[int]int](m map[int]int, generic M, n int, d clock.Duration) {
`
	in := newInspector(t)
	for _, c := range []struct{ file, code, want string }{
		{"game/peer.go", "_ = clock.Now", "the wall clock"},
		{"netsim/link.go", "context.WithTimeout(nil, d)", "the wall clock"},
		{"harness/internal/rig/lab.go", "go println()", "a goroutine"},
		{"harness/internal/tanks/checks/a.go", "new(sync.WaitGroup).Go(nil)", "a goroutine"},
		{"harness/internal/hunt/a.go", "_ = rand.N(n)", "global rand"},
		{"game/internal/wire/a.go", "secure.Read(nil)", "global rand"},
		{"game/internal/wire/a.go", "_ = make(chan int)", "a channel"},
		{"game/internal/render/a.go", "_ = math.Sin(1)", "maths that varies by CPU"},
		{"game/internal/match/a.go", "for range m {}", "an unordered map"},
		{"game/internal/match/a.go", "for range generic {}", "an unordered map"},
		{"game/internal/match/a.go", "for range m {} // Any order:", "an unordered map"},
		{"game/internal/match/a.go", "_ = slices.Collect(maps.Keys(m))", "an unordered map"},
		{"game/internal/sim/a.go", "n = int(d.Seconds())", "a float"},
		{"game/internal/bot/a.go", "x := 0.5; _ = x", "a float"},
		{fenceFile, "go println()", "a goroutine"},

		{fenceFile, "_ = make(chan int)", ""},
		{"netsim/wall_conn.go", "go clock.Now()", ""},
		{"game/live/live.go", "go clock.Now()", ""},
		{"game/internal/match/a.go", "for range m { n++ } // Any order: it only counts.", ""},
		{"game/internal/match/a.go", "_ = slices.Sorted(maps.Keys(m))", ""},
		{"game/internal/sim/a.go", "n = rand.New(rand.NewPCG(1, 2)).IntN(1e3)", ""},
	} {
		source := head + c.code + "\n}"
		if !strings.Contains(c.code, "secure") {
			source = strings.Replace(source, "secure", "_", 1)
		}
		var want []string
		if c.want != "" {
			want = []string{c.file + ":4: " + c.want}
		}
		if got := in.inspect(t, map[string]string{c.file: source}); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", c.code, got, want)
		}
	}
}
