package report

import (
	"bufio"
	"fmt"
	"image"
	"image/png"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/treadlab/treadlab/harness/internal/result"
)

const (
	// experimentDir holds the files that are made from all results together.
	experimentDir  = result.ArtifactsDir + "/0000-experiment"
	maxRunPictures = 300
)

func validateData(d *result.Data) error {
	for _, t := range d.Tallies {
		if len(t.Counts) != len(t.Labels) || slices.ContainsFunc(t.Counts, func(n int) bool { return n < 0 }) {
			return fmt.Errorf("its tally %q does not have a count for each label", t.Name)
		}
	}
	for _, b := range d.Bounds {
		if err := b.Check(); err != nil {
			return err
		}
	}
	for _, set := range d.Rows {
		if err := result.CheckTableName(set.Name); err != nil {
			return err
		}
	}
	for _, h := range d.Heatmaps {
		if err := h.Check(); err != nil {
			return fmt.Errorf("its heatmap %q: %w", h.Name, err)
		}
	}
	if _, err := decodeMap(d.Map); d.Map != nil && err != nil {
		return fmt.Errorf("its map: %w", err)
	}
	return nil
}

// Experiment is what the results say together.
type Experiment struct {
	Bounds []Verdict `json:"bounds,omitempty"`
	// Unjudged says why the bounds that the tests stated have no verdicts.
	Unjudged string          `json:"unjudged,omitempty"`
	Warnings []string        `json:"warnings,omitempty"`
	Trends   []*Trend        `json:"trends,omitempty"`
	Heatmaps []*HeatmapStats `json:"heatmaps,omitempty"`
	Tallies  []*TallyStats   `json:"tallies,omitempty"`
	Tables   []RowTable      `json:"tables,omitempty"`
	Printed  *Printed        `json:"printed,omitempty"`
	// Files lists the pictures and whatever else it has in the folder of artifacts.
	Files []string `json:"files,omitempty"`
}

// validate checks what is read back from an Experiment: the files to clear away, and the tables to merge.
func (e *Experiment) validate() error {
	for _, t := range e.Tables {
		if result.CheckTableName(t.Name) != nil || t.File != t.Name+".csv" || len(t.Head) <= len(t.Columns) {
			return fmt.Errorf("its table %q is not as a run writes one", t.Name)
		}
	}
	if i := slices.IndexFunc(e.Files, func(path string) bool { return !isArtifactPath(path) }); i >= 0 {
		return fmt.Errorf("it has the file %q, which is not under %s/", e.Files[i], result.ArtifactsDir)
	}
	return nil
}

// A Case is a test under one set of parameters, over all its seeds.
type Case struct {
	Test   string        `json:"test"`
	File   string        `json:"file"`
	Params result.Params `json:"params,omitempty"`
}

func (c Case) title() string { return c.Params.Titled(c.Test) }

func (h *history) asCase() Case { return Case{Test: h.name, File: h.file, Params: h.params} }

func (r *Report) summarizeExperiment(all *histories, tables rowTables) {
	r.Experiment, r.extras, r.undrawn = Experiment{Tables: tables.list, Warnings: r.unreadParams(all)}, nil, 0
	for _, cases := range all.byTest() {
		r.addTrends(cases)
		r.addHeatmaps(cases)
	}
	var mixed []string
	for _, h := range all.list {
		for _, t := range h.tallies {
			r.addTally(h, t)
		}
		for _, name := range slices.Sorted(maps.Keys(h.mixed)) {
			mixed = append(mixed, h.asCase().title()+": "+h.mixedUnits(name))
		}
	}
	r.Experiment.Warnings = append(r.Experiment.Warnings, firstWarnings(mixed)...)
	if r.undrawn > 0 {
		r.Experiment.Warnings = append(r.Experiment.Warnings, fmt.Sprintf("a run draws %d pictures at most, so it left out %d", maxRunPictures, r.undrawn))
	}
	if r.Sweep != nil {
		r.addPrinted()
	}
	for _, o := range r.extras {
		r.Experiment.Files = append(r.Experiment.Files, o.name)
	}
	for i := range r.Experiment.Tables {
		r.complete(&r.Experiment.Tables[i])
	}
	r.rows.tooMany = tables.tooMany
	r.judge(all)
	r.judgeSkips(all)
}

var notInSlug = regexp.MustCompile(`[^a-z0-9]+`)

// addPicture gives a picture its path, or "" if there are too many. It is drawn by Write, when any baseline is known.
func (r *Report) addPicture(name string, draw func() image.Image) string {
	if len(r.extras) == maxRunPictures {
		r.undrawn++
		return ""
	}
	slug := notInSlug.ReplaceAllString(strings.ToLower(name), "-")
	stem := experimentDir + "/" + strings.Trim(slug[:min(len(slug), 80)], "-")
	path := stem + ".png"
	for n := 2; slices.ContainsFunc(r.extras, func(o output) bool { return o.name == path }); n++ {
		path = fmt.Sprintf("%s-%d.png", stem, n)
	}
	r.extras = append(r.extras, output{name: path, write: func(out *bufio.Writer, _ *document) error { return png.Encode(out, draw()) }})
	return path
}

// addBaseline puts the baseline's figures beside the run's, for the pictures.
func (e *Experiment) addBaseline(earlier pairing) {
	for _, s := range e.Heatmaps {
		s.before = earlier.match(s.now)
	}
	for _, s := range e.Tallies {
		if before := earlier.match(s.of); before != nil {
			s.addBaseline(before)
		}
	}
	for _, t := range e.Trends {
		for i, p := range t.Points {
			if before := earlier.match(p.of); before != nil {
				if was, ok := t.point(before); ok {
					t.Points[i].Before = &was.Estimate
				}
			}
		}
	}
}

// plotted reports whether a metric has a Trend.
func (e *Experiment) plotted(m MetricStats) bool {
	return slices.ContainsFunc(e.Trends, func(t *Trend) bool { return t.Metric == m.Name && t.Test == m.Test && t.File == m.File })
}

func (e *Experiment) tables(dir string) []*table {
	return []*table{trendTable(e.Trends), tallyTable(e.Tallies), heatmapTable(e.Heatmaps, dir), rowTablesTable(e.Tables, dir), boundTable(e.Bounds)}
}

// remarks are the lines that a reader must not miss.
func (r *Report) remarks() (lines []string) {
	e, warnings := &r.Experiment, r.Experiment.Warnings
	if r.Baseline != nil {
		warnings = slices.Concat(warnings, r.Baseline.Warnings)
	}
	for _, w := range warnings {
		lines = append(lines, "warning: "+result.OneLine(w))
	}
	if e.Unjudged != "" {
		lines = append(lines, e.Unjudged)
	}
	return lines
}
