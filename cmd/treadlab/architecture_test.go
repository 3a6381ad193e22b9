package main

import (
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const (
	module  = "github.com/treadlab/treadlab/"
	lab     = "harness/internal/"
	labtest = lab + "labtest"
	ebiten  = "github.com/hajimehoshi/ebiten"
	// ebitenFonts holds font files and none of the engine.
	ebitenFonts = ebiten + "/v2/examples/resources/fonts"
)

var (
	tops    = []string{"cmd", "game", "harness", "internal", "netsim", "scripts"}
	drivers = inLab("programs/gosim", "programs/traced", "programs/realtime")
)

// An importRule forbids some packages to reach others, directly or not.
// Packages of this module go by their folders.
type importRule struct {
	says    string
	forbids func(from, to string) bool
	direct  bool // reaching it through another package is allowed
	// breach is a chain of imports that breaks the rule.
	breach []string
}

var importRules = []importRule{
	{
		says: "only game/window, and the renderer and the patch of other games, import ebiten", direct: true, breach: []string{"game/internal/hud", ebiten + "/v2"},
		forbids: func(from, to string) bool {
			return from != "game/window" && path.Base(from) != "renderer" && path.Base(from) != "_ebitengine" && below(to, ebiten) && to != ebitenFonts
		},
	},
	{
		says: "netsim knows nothing of the game or the harness", breach: []string{"netsim/proxy", "game"},
		forbids: func(from, to string) bool { return below(from, "netsim") && below(to, "game", "harness") },
	},
	{
		says: "the game knows nothing of the lab", breach: []string{"game/internal/match", "netsim"},
		forbids: func(from, to string) bool { return below(from, "game") && below(to, "netsim", "harness") },
	},
	{
		says: "desync knows no tanks", breach: []string{"game/internal/desync", "game/internal/field", "game/internal/sim"},
		forbids: func(from, to string) bool {
			return below(from, "game/internal/desync") && below(to, "game/internal/sim")
		},
	},
	{
		says: "in the harness, only tanks, and the package that plugs it in, reach the game", breach: []string{"harness/internal/rig", "harness/internal/tanks", "game"},
		forbids: func(from, to string) bool {
			return below(from, "harness/internal") && !below(from, "harness/internal/tanks", labtest) && below(to, "game")
		},
	},
	{
		says: "result imports nothing of ours", breach: inLab("result", "analysis/stats"),
		forbids: func(from, to string) bool { return from == lab+"result" && to != from && below(to, tops...) },
	},
	layer("the rig knows no Lua, runner or report", inLab("rig", "hunt", "record"), inLab("script", "runner", "report"), "rig", "golden", "script/sandbox"),
	layer("analysis knows no writer", inLab("analysis"), inLab("report", "runner"), "analysis", "report/chart"),
	layer("what compares knows no report", inLab("golden", "filediff", "programs/statelines"), inLab("report", "analysis"), "programs/statelines", "filediff", "report"),
	layer("the kernel knows no driver", inLab("programs/kernel"), drivers, "programs/kernel", "programs/gosim"),
	layer("a driver knows no Lua or runner", drivers, inLab("script", "runner"), "programs/realtime", "programs/driver", "runner"),
	{
		says: "no driver knows another", breach: inLab("programs/realtime", "programs/gosim"),
		forbids: func(from, to string) bool {
			// The patch is part of building a program, which any driver may ask for.
			return to != lab+"programs/gosim/patch" && below(from, drivers...) && slices.ContainsFunc(drivers, func(d string) bool { return below(to, d) && !below(from, d) })
		},
	},
	{
		says: "only tests import labtest", breach: []string{"harness/internal/rig", labtest},
		forbids: func(from, to string) bool { return from != labtest && to == labtest },
	},
}

// inLab gives the paths of folders in the harness.
func inLab(names ...string) (paths []string) {
	for _, name := range names {
		paths = append(paths, lab+name)
	}
	return paths
}

// layer forbids the lower folders to reach the upper ones. Its breach is in the harness.
func layer(says string, lower, upper []string, breach ...string) importRule {
	return importRule{says: says, breach: inLab(breach...), forbids: func(from, to string) bool { return below(from, lower...) && below(to, upper...) }}
}

func below(name string, folders ...string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return name == folder || strings.HasPrefix(name, folder+"/") })
}

// An importGraph gives what each package imports.
type importGraph map[string][]string

// breaches lists a shortest chain of imports for each package that breaks the rule.
func (g importGraph) breaches(rule importRule) (found []string) {
	for from := range g {
		seen := map[string]bool{from: true}
		for chains := [][]string{{from}}; len(chains) > 0; chains = chains[1:] {
			chain := chains[0]
			last := chain[len(chain)-1]
			if rule.forbids(from, last) {
				found = append(found, strings.Join(chain, " -> "))
				break
			}
			for _, to := range g[last] {
				if !seen[to] && (last == from || !rule.direct) {
					seen[to] = true
					chains = append(chains, append(slices.Clone(chain), to))
				}
			}
		}
	}
	slices.Sort(found)
	return found
}

// readImports reads every file but the tests, whatever its build tags.
func readImports(t *testing.T) importGraph {
	g := importGraph{}
	for _, top := range tops {
		err := fs.WalkDir(os.DirFS(root), top, func(name string, _ fs.DirEntry, err error) error {
			if err != nil || path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") || strings.Contains(name, "/testdata/") {
				return err
			}
			file, err := parser.ParseFile(token.NewFileSet(), root+name, nil, parser.ImportsOnly)
			if err != nil {
				return err
			}
			for _, spec := range file.Imports {
				to, _ := strconv.Unquote(spec.Path.Value) // the parser has checked it
				g[path.Dir(name)] = append(g[path.Dir(name)], strings.TrimPrefix(to, module))
			}
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	return g
}

func TestImportRulesHold(t *testing.T) {
	g := readImports(t)
	for _, rule := range importRules {
		for _, chain := range g.breaches(rule) {
			t.Errorf("%s, but: %s", rule.says, chain)
		}
	}
}

func TestEachImportRuleCanFail(t *testing.T) {
	imports := readImports(t)
	for _, rule := range importRules {
		g := maps.Clone(imports)
		for i, to := range rule.breach[1:] {
			from := rule.breach[i]
			if g[from] == nil {
				t.Errorf("%s: there is no package %s", rule.says, from)
			}
			g[from] = append(slices.Clone(g[from]), to)
		}
		if got, want := g.breaches(rule), strings.Join(rule.breach, " -> "); !slices.Contains(got, want) {
			t.Errorf("%s: %s was not found, only %q", rule.says, want, got)
		}
	}
}
