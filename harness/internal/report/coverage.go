package report

import (
	"bufio"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/treadlab/treadlab/harness/internal/analysis"
	"github.com/treadlab/treadlab/harness/internal/result"
	"github.com/treadlab/treadlab/internal/wholefile"
)

const (
	coverFile = result.ArtifactsDir + "/cover.out"
	coverHead = "mode: set\n"
)

// A coverBlock is a stretch of statements in a Go file.
type coverBlock struct {
	file, span string
	statements int
}

var coverLine = regexp.MustCompile(`^(.+):(\d+\.\d+,\d+\.\d+) (\d{1,9}) ([01])\s*$`)

// AddCoverage adds a Go cover profile to those that the report has.
func (r *Report) AddCoverage(profile string) error {
	if r.covered == nil {
		r.covered = map[coverBlock]bool{}
	}
	number := 0
	for line := range strings.Lines(profile) {
		if number++; strings.HasPrefix(line, "mode: ") {
			continue
		}
		m := coverLine.FindStringSubmatch(line)
		if m == nil {
			return fmt.Errorf("line %d is no line of a cover profile", number)
		}
		statements, _ := strconv.Atoi(m[3]) // it has a few digits
		block := coverBlock{m[1], m[2], statements}
		r.covered[block] = r.covered[block] || m[4] == "1"
	}
	return nil
}

func (r *Report) summarizeCoverage() {
	if r.covered == nil {
		return
	}
	r.Coverage = &result.Coverage{Profile: coverFile, Packages: []result.PackageCoverage{}}
	packages, lines := map[string]result.Reach{}, make([]string, 0, len(r.covered))
	for block, ran := range r.covered {
		reach, count := packages[path.Dir(block.file)], 0
		if ran {
			count = 1
		}
		packages[path.Dir(block.file)] = result.Reach{Statements: reach.Statements + block.statements, Covered: reach.Covered + count*block.statements}
		lines = append(lines, fmt.Sprintf("%s:%s %d %d\n", block.file, block.span, block.statements, count))
	}
	for _, name := range slices.Sorted(maps.Keys(packages)) {
		r.Coverage.Packages = append(r.Coverage.Packages, result.PackageCoverage{Path: name, Reach: packages[name]})
		r.Coverage.Statements += packages[name].Statements
		r.Coverage.Covered += packages[name].Covered
	}
	if len(lines) == 0 {
		r.Experiment.Warnings = append(r.Experiment.Warnings, "--cover has nothing to show, since no test ran a Go program whose source is outside Go's module cache")
	}
	slices.Sort(lines)
	r.extras = append(r.extras, output{name: coverFile, write: func(out *bufio.Writer, _ *document) error {
		_, err := out.WriteString(coverHead + strings.Join(lines, ""))
		return err
	}})
}

func (s shard) addCoverageTo(r *Report) error {
	if s.Coverage == nil {
		return nil
	}
	profile, err := os.ReadFile(filepath.Join(s.dir, coverFile))
	if err != nil {
		return fmt.Errorf("%w; merge whole report folders", wholefile.Explain(coverFile, err))
	}
	if err := r.AddCoverage(string(profile)); err != nil {
		return fmt.Errorf("%s: %w", coverFile, err)
	}
	return nil
}

func coverageTable(c *result.Coverage, dir string) *table {
	t := &table{title: "Coverage", head: []string{"package", "covered", "statements"}}
	if c == nil || c.Statements == 0 {
		return t
	}
	add := func(name string, r result.Reach) {
		t.add(name, analysis.ShareText(r.Share()), fmt.Sprintf("%d of %d", r.Covered, r.Statements))
	}
	add("all, in "+filepath.Join(dir, c.Profile), c.Reach)
	for _, p := range c.Packages {
		add(p.Path, p.Reach)
	}
	return t
}
