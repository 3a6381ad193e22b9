package report

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"encoding/json"
	"iter"
	"slices"
	"strconv"
	"strings"
	"text/template"
)

//go:embed page
var pageFiles embed.FS

// The template receives only our own files and JSON. encoding/json escapes <, >
// and &, so no text of a script can end the element that holds it.
var pageTemplate = template.Must(template.ParseFS(pageFiles, "page/index.html"))

// maxPageDetail bounds the bytes of the results, of each status, that the page
// carries in full, so that it opens quickly however many there are.
const maxPageDetail = 16 << 20

// row is what the page's list needs of a result. The page parses the result
// itself only when it is opened.
type row struct {
	Index int    `json:"index"`
	Name  string `json:"name"`
	File  string `json:"file"`
	Line  int    `json:"line"`
	// Seed is text, because JavaScript's numbers end at 53 bits.
	Seed    string   `json:"seed"`
	Status  Status   `json:"status"`
	Virtual Seconds  `json:"virtual"`
	Wall    Seconds  `json:"wall"`
	Error   string   `json:"error,omitempty"`
	Cause   string   `json:"cause,omitempty"`
	Kinds   []string `json:"kinds,omitempty"`
}

func rowOf(t *Test) row {
	r := row{
		Index: t.Index, Name: t.Name, File: t.File, Line: t.Line, Seed: strconv.FormatUint(t.Seed, 10),
		Status: t.Status, Virtual: t.VirtualSeconds, Wall: t.WallSeconds, Cause: t.Cause,
		Error: Clip(strings.TrimPrefix(t.Error, location.FindString(t.Error)), 400),
	}
	for _, f := range t.Findings {
		if !slices.Contains(r.Kinds, f.Kind) {
			r.Kinds = append(r.Kinds, f.Kind)
		}
	}
	return r
}

func writePage(out *bufio.Writer, d *document) error {
	head, err := json.Marshal(struct {
		*Report
		Goldens [][]string `json:"goldens,omitempty"`
	}{d.head(), d.goldenTable().rows})
	if err != nil {
		return err
	}
	style, err := joinFiles("base.css", "views.css")
	if err != nil {
		return err
	}
	script, err := joinFiles("dom.js", "clock.js", "logs.js", "frames.js", "result.js", "summary.js", "app.js")
	if err != nil {
		return err
	}
	script += "start();\n"
	hash := sha256.Sum256([]byte(script))
	var lineErr error
	lines := func(encode func(*Test) ([]byte, error)) iter.Seq[string] {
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
	}{
		d.Summary.String(), style, script, base64.StdEncoding.EncodeToString(hash[:]), string(head),
		lines(func(t *Test) ([]byte, error) { return json.Marshal(rowOf(t)) }), lines(d.boundedEncoder()),
	})
	return cmp.Or(err, lineErr)
}

// boundedEncoder leaves out the bulk of results once the page is full. Failures
// have room of their own, which passing tests cannot use up.
func (d *document) boundedEncoder() func(*Test) ([]byte, error) {
	used := map[Status]int{}
	return func(t *Test) ([]byte, error) {
		shown := d.inFull(t)
		if used[t.Status] > maxPageDetail && len(shown.Logs)+len(shown.Series)+len(shown.Lanes) > 0 {
			shown.Logs, shown.Series, shown.Lanes, shown.Omitted = nil, nil, nil, map[string]int{"page": 1}
		}
		line, err := encodeTest(shown)
		used[t.Status] += len(line)
		return line, err
	}
}

// joinFiles drops carriage returns, as a browser does before it hashes a script.
func joinFiles(names ...string) (string, error) {
	var all strings.Builder
	for _, name := range names {
		data, err := pageFiles.ReadFile("page/" + name)
		if err != nil {
			return "", err
		}
		all.Write(data)
	}
	return strings.ReplaceAll(all.String(), "\r", ""), nil
}
