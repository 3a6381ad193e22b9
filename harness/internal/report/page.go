package report

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"encoding/json"
	"io/fs"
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

// maxPageDetail bounds the results that the page carries in full, so that it
// opens quickly however many tests failed.
const maxPageDetail = 48 << 20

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

func writePage(out *bytes.Buffer, d *document) error {
	rows := make([]row, len(d.Tests))
	for i := range d.Tests {
		rows[i] = rowOf(&d.Tests[i])
	}
	index, err := json.Marshal(struct {
		*Report
		Rows []row `json:"rows"`
	}{d.head(), rows})
	if err != nil {
		return err
	}
	results, err := d.pageResults()
	if err != nil {
		return err
	}
	style, err := joinFiles("page/*.css")
	if err != nil {
		return err
	}
	script, err := joinFiles("page/*.js")
	if err != nil {
		return err
	}
	script += "start();\n"
	hash := sha256.Sum256([]byte(script))
	return pageTemplate.Execute(out, map[string]string{
		"Title": d.Summary.String(), "Style": style, "Script": script,
		"ScriptHash": base64.StdEncoding.EncodeToString(hash[:]), "Index": string(index), "Results": string(results),
	})
}

// pageResults is a line of JSON for each result. Failures have first call on the room.
func (d *document) pageResults() ([]byte, error) {
	lines, room := slices.Clone(d.encoded), maxPageDetail
	for _, failures := range []bool{true, false} {
		for i, t := range d.Tests {
			if (t.Status == Failed) != failures {
				continue
			}
			if room -= len(lines[i]); room >= 0 || len(t.Logs)+len(t.Series)+len(t.Lanes) == 0 {
				continue
			}
			t.Logs, t.Series, t.Lanes, t.Omitted = nil, nil, nil, map[string]int{"page": 1}
			var err error
			if lines[i], err = encodeTest(t); err != nil {
				return nil, err
			}
		}
	}
	return bytes.Join(lines, []byte("\n")), nil
}

// joinFiles drops carriage returns, as a browser does before it hashes a script.
func joinFiles(pattern string) (string, error) {
	names, err := fs.Glob(pageFiles, pattern)
	if err != nil {
		return "", err
	}
	var all strings.Builder
	for _, name := range names {
		data, err := pageFiles.ReadFile(name)
		if err != nil {
			return "", err
		}
		all.Write(data)
	}
	return strings.ReplaceAll(all.String(), "\r", ""), nil
}
