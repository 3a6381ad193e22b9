package runner

import (
	"errors"
	"slices"
	"strings"

	"github.com/treadlab/treadlab/harness/internal/golden"
	"github.com/treadlab/treadlab/harness/internal/result"
	"github.com/treadlab/treadlab/harness/internal/script/sandbox"
)

// markUpdates adds to a result what its reader should know about --update.
func (p *plan) markUpdates(t *result.Test, workerEnded bool) {
	if p.Update && workerEnded && t.Status == result.Failed && len(t.Goldens) == 0 {
		t.Error += "\n--update: no golden of this test was written, since it did not reach its end"
	}
	for i, use := range t.Goldens {
		if use.Written() && len(p.Rules) > 0 {
			warning := "warning: written under " + result.Command(repeated("--rule", p.Rules)...)
			t.Goldens[i].Note = strings.TrimPrefix(use.Note+"\n  "+warning, "\n  ")
		}
	}
}

// recordOwners notes, beside their goldens, the scripts that a later --prune
// would not find by searching the project.
func (r *run) recordOwners() error {
	for _, t := range r.report.Tests {
		usesGoldens := slices.ContainsFunc(t.Goldens, func(use result.GoldenUse) bool { return use.Written() || use.State == result.GoldenMatched })
		if r.Update && usesGoldens && !golden.Findable(r.Golden, t.File) {
			if err := golden.RecordOwner(r.Golden, t.File); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *run) reviewGoldens(brokenLinks []string) error {
	if err := errors.Join(golden.Commit(r.report.Tests, r.Report), r.recordOwners()); err != nil {
		return err
	}
	console := r.pool.console
	if r.Prune && len(brokenLinks) > 0 {
		console.Printf("nothing was pruned: the broken link %s may stand for scripts that use these goldens\n", result.OneLine(brokenLinks[0]))
		return nil
	}
	if !r.filter.isEmpty() || r.options.Hunting || len(r.params) > 0 || len(r.report.Tests) != r.report.Len() || !golden.CanFindUnused(r.report.Run, r.report.Tests) {
		if r.Prune {
			console.Printf("nothing was pruned: only a whole, unfiltered, passing run under seed %d, with no --param or --real, knows which goldens are unused\n", golden.Seed)
		}
		return nil
	}
	suite := len(r.Paths) == 1 && absolute(r.Paths[0]) == absolute(golden.DefaultScripts)
	whole := slices.DeleteFunc(slices.Clone(r.scripts), func(script string) bool { return slices.Contains(r.partial, script) })
	kept, err := golden.FindUnused(&r.report.Run, r.report.Tests, golden.Scope{Dir: r.Golden, Scripts: whole, Suite: suite, Prune: r.Prune, Search: everyScript, LibDir: sandbox.LibDir})
	for _, k := range kept {
		if r.Prune {
			console.Printf("%s was not pruned: its goldens may belong to %s, which did not run in full\n", result.OneLine(k.Folder), result.OneLine(k.Script))
		}
	}
	return err
}
