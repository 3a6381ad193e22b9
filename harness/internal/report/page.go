package report

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"iter"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"github.com/cespare/xxhash/v2"

	"github.com/treadlab/treadlab/harness/internal/report/chart"
	"github.com/treadlab/treadlab/harness/internal/result"
)

//go:embed page
var pageFiles embed.FS

// The template receives only our own files and JSON. encoding/json escapes <, >
// and &, so no text of a script can end the element that holds it.
var pageTemplate = template.Must(template.ParseFS(pageFiles, "page/index.html"))

// These limits keep the page quick to open. The first two count the bytes of
// the results of each status.
const (
	// Up to maxPageDetail, a result is shown in full.
	maxPageDetail = 16 << 20
	// Up to maxPageResults, it keeps its failure, metrics and files. After that it is brief.
	maxPageResults = 20 << 20
	// maxPageList bounds each list of the run's summary.
	maxPageList = 1 << 20
)

// row is what the page's list needs of a result. The page parses the result
// itself only when it is opened.
type row struct {
	Index int `json:"index"`
	// ID names the test in a link. It stays the same when other tests come and go.
	ID     string        `json:"id"`
	Name   string        `json:"name"`
	File   string        `json:"file"`
	Line   int           `json:"line"`
	Params result.Params `json:"params,omitempty"`
	// Seed is text, because JavaScript's numbers end at 53 bits.
	Seed    string         `json:"seed"`
	Status  result.Status  `json:"status"`
	Virtual result.Seconds `json:"virtual"`
	Wall    result.Seconds `json:"wall"`
	Real    bool           `json:"real,omitempty"`
	Runs    string         `json:"runs,omitempty"`
	Error   string         `json:"error,omitempty"`
	Cause   string         `json:"cause,omitempty"`
	Kinds   []string       `json:"kinds,omitempty"`
	// Values has its metrics, by the place of each among the sweep's columns.
	Values map[int]float64 `json:"values,omitempty"`
}

// A column is a metric by which the page's list can be sorted.
type column struct {
	Name string `json:"name"`
	Unit string `json:"unit,omitempty"`
}

// pageHead is what the page's summary shows.
type pageHead struct {
	*Report
	Goldens [][]string    `json:"goldens,omitempty"`
	Review  []goldenGroup `json:"review,omitempty"`
	// Folder is for the accept command of a page that is served, and so cannot see where it lies.
	Folder  string   `json:"folder,omitempty"`
	Columns []column `json:"columns,omitempty"`
	// Ticks has the values of each parameter, and Layouts the heatmaps by their pictures.
	Ticks   map[string][]chart.Tick `json:"ticks"`
	Layouts map[string]chart.Layout `json:"layouts"`
	Omitted map[string]int          `json:"omitted"`

	places map[column]int
}

func (p *pageHead) rowOf(t *result.Test) row {
	r := row{
		ID:    fmt.Sprintf("t%012x", xxhash.Sum64(fmt.Appendf(nil, "%q %q %d%s", t.File, t.Name, t.Seed, t.Params))>>16),
		Index: t.Index, Params: t.Params, Name: result.Clip(t.Name, maxTitle), File: t.File, Line: t.Line, Seed: strconv.FormatUint(t.Seed, 10),
		Status: t.Status, Virtual: t.VirtualSeconds, Wall: t.WallSeconds, Real: t.RealTime, Runs: t.Repeated(), Cause: t.Cause,
		Error: result.Clip(result.WithoutPlace(t.Error), result.MaxBrief),
	}
	for _, f := range t.Findings {
		if !slices.Contains(r.Kinds, string(f.Kind)) {
			r.Kinds = append(r.Kinds, string(f.Kind))
		}
	}
	r.Values = map[int]float64{}
	for name, m := range t.Metrics {
		if place, ok := p.places[column{name, m.Unit}]; ok && t.Status != result.Skipped {
			r.Values[place] = m.Value
		}
	}
	return r
}

func writePage(out *bufio.Writer, d *document) error {
	page := d.pageHead()
	head, err := json.Marshal(page)
	if err != nil {
		return err
	}
	style := joinFiles("base.css", "views.css", "charts.css", "regions.css")
	script := joinFiles("dom.js", "figures.js", "memory.js", "axes.js", "clock.js", "plots.js", "logs.js", "frames.js", "regions.js", "steps.js", "review.js", "result.js",
		"histogram.js", "trends.js", "experiment.js", "baseline.js", "hunt.js", "usage.js", "summary.js", "list.js", "app.js") + "start();\n"
	hash := sha256.Sum256([]byte(script))
	var lineErr error
	frames := &carried{dir: d.dir}
	lines := func(encode func(*result.Test) ([]byte, error)) iter.Seq[string] {
		return func(yield func(string) bool) {
			for t := range d.results() {
				line, err := encode(t)
				if lineErr = cmp.Or(lineErr, err); lineErr != nil || !yield(string(line)+"\n") {
					return
				}
			}
		}
	}
	err = pageTemplate.Execute(out, struct {
		Title, Style, Script, ScriptHash, Head string
		Rows, Results                          iter.Seq[string]
		Carried                                *carried
	}{
		d.Summary.String(), style, script, base64.StdEncoding.EncodeToString(hash[:]), string(head),
		lines(func(t *result.Test) ([]byte, error) { frames.note(t); return json.Marshal(page.rowOf(t)) }), lines(d.boundedEncoder()), frames,
	})
	return cmp.Or(err, lineErr)
}

func (d *document) pageHead() *pageHead {
	head, omitted := d.head(), map[string]int{}
	page := &pageHead{Report: head, Omitted: omitted, Ticks: map[string][]chart.Tick{}, Layouts: map[string]chart.Layout{}, places: map[column]int{}}
	head.Run.UnusedGoldens, head.Run.PrunedGoldens = nil, nil // the table of goldens has them
	if d.Sweep != nil {
		s := *d.Sweep
		s.Failures = fitList(s.Failures, "causes", omitted)
		s.Allowed = fitList(s.Allowed, "allowed_findings", omitted)
		s.Metrics = fitList(s.Metrics, "metrics", omitted)
		head.Sweep = &s
		for _, m := range s.Metrics {
			c := column{m.Name, m.Unit}
			if _, listed := page.places[c]; !listed {
				page.places[c], page.Columns = len(page.Columns), append(page.Columns, c)
			}
		}
	}
	if d.Baseline != nil {
		c := *d.Baseline
		c.NewlyFailing = fitList(c.NewlyFailing, "newly_failing", omitted)
		c.Fixed = fitList(c.Fixed, "fixed", omitted)
		c.StillFailing = fitList(c.StillFailing, "still_failing", omitted)
		c.NotRetried = fitList(c.NotRetried, "not_retried", omitted)
		c.Metrics = fitList(c.Metrics, "metrics_moved", omitted)
		c.Shares = fitList(c.Shares, "shares_moved", omitted)
		head.Baseline = &c
	}
	if d.Hunt != nil {
		h := *d.Hunt
		h.Causes, h.Tests = fitList(h.Causes, "hunt_causes", omitted), fitList(h.Tests, "hunted_tests", omitted)
		head.Hunt = &h
	}
	if d.Coverage != nil {
		c := *d.Coverage
		c.Packages = fitList(c.Packages, "packages", omitted)
		head.Coverage = &c
	}
	e := &head.Experiment
	e.Bounds, e.Trends, e.Heatmaps = fitList(e.Bounds, "bounds", omitted), fitList(e.Trends, "trends", omitted), fitList(e.Heatmaps, "heatmaps", omitted)
	e.Tallies, e.Tables = fitList(e.Tallies, "tallies", omitted), fitList(e.Tables, "tables", omitted)
	for _, p := range d.Run.Selection.Params {
		if len(p.Values) > 1 {
			page.Ticks[p.Name] = ticksOf(p.Values)
		}
	}
	for picture, heatmap := range d.heatmaps {
		page.Layouts[picture] = heatmap().Layout()
	}
	page.Goldens, page.Review = fitList(d.goldenTable().rows, "goldens", omitted), fitList(d.goldenGroups(), "golden_groups", omitted)
	if len(page.Review) > 0 {
		page.Folder = filepath.ToSlash(filepath.Clean(d.dir))
	}
	return page
}

// boundedEncoder gives each result in the fullest form for which there is room.
func (d *document) boundedEncoder() func(*result.Test) ([]byte, error) {
	used := usedBytes{}
	return func(t *result.Test) ([]byte, error) {
		shown := d.inFull(t)
		shown.Data = result.Data{} // the summary shows it
		line, err := encodeTest(shown)
		if err != nil || used.take(t.Status, len(line), maxPageDetail) {
			return line, err
		}
		shown.Detail = result.Detail{FrameDiffs: shown.FrameDiffs, Omitted: map[string]int{"page": 1}}
		line, err = encodeTest(shown)
		if err != nil || used.take(t.Status, len(line), maxPageResults) {
			return line, err
		}
		brief := briefOf(t)
		brief.Omitted = shown.Omitted
		return encodeTest(brief)
	}
}

// joinFiles drops carriage returns, as a browser does before it hashes a script.
func joinFiles(names ...string) string {
	var all strings.Builder
	for _, name := range names {
		data, err := pageFiles.ReadFile("page/" + name)
		if err != nil {
			panic("the page lacks an embedded file: " + err.Error())
		}
		all.Write(data)
	}
	return strings.ReplaceAll(all.String(), "\r", "")
}
