package report

import (
	"bufio"
	"bytes"
	"encoding/json"
	"encoding/xml"
	"io"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/treadlab/treadlab/harness/internal/result"
)

func version1(t testing.TB) string {
	data, err := os.ReadFile("testdata/v1.json")
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func parse(data []byte) (*Report, error) {
	var tests []result.Test
	r, err := scan("f", bytes.NewReader(data), func(t *result.Test) { tests = append(tests, *t) })
	if err == nil {
		r.Tests = tests
	}
	return r, err
}

func render(t *testing.T, r *Report, write func(*bufio.Writer, *document) error) []byte {
	var buffer bytes.Buffer
	out := bufio.NewWriter(&buffer)
	if err := write(out, &document{Report: r}); err != nil || out.Flush() != nil {
		t.Fatal(err)
	}
	return buffer.Bytes()
}

func TestVersion1OpensAndLosesNothing(t *testing.T) {
	clean := version1(t)
	// It gains one mark, since the test with the missing golden failed for another reason.
	marked := strings.Replace(clean, `"state": "missing"`, `"state": "missing", "tainted": true`, 1)
	for _, text := range []string{clean, "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n") + "\r\n"} {
		r, err := parse([]byte(text))
		if err != nil {
			t.Fatal(err)
		}
		var got, want any
		again := render(t, r, writeJSON)
		if json.Unmarshal(again, &got) != nil || json.Unmarshal([]byte(marked), &want) != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("it came back as %s", again)
		}
	}
}

func TestABadReportIsRefusedByName(t *testing.T) {
	with := func(old, replacement string) string { return strings.Replace(version1(t), old, replacement, 1) }
	for want, text := range map[string]string{
		"f: version 2 of the report format is newer":        `{"tests": 7, "version": 2}`,
		"f:3: not a treadlab report":                        with(`"version": 1`, `"version" 1`),
		"f:4: not a treadlab report: invalid character 'x'": "{\"version\": 1, \"tests\": [\n{\"name\": \"a\",\n\n\"line\": x}\n]}",
		`the test "a" on line 2: json: cannot unmarshal`:    "{\"version\": 1, \"tests\": [\n{\"name\": \"a\", \"line\": true}\n]}",
		"more follows its end":                              version1(t) + "{}",
		"not a JSON object":                                 "[]",
		"must be one list":                                  `{"version": 1, "tests": [], "Tests": []}`,
		"unexpected end":                                    version1(t)[:200],
		`it needs "version" and "tests"`:                    "{}",
		`has the status "fine"`:                             with(`"status": "passed"`, `"status": "fine"`),
		"not under artifacts/":                              with("artifacts/0002", "artifacts/../../0002"),
		"there is no shard 3/2":                             with(`"selection"`, `"shard": {"index": 3, "count": 2}, "selection"`),
		"beyond":                                            with("60.4", "1e300"),
	} {
		if _, err := parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// FuzzReport takes whatever can be read through all that a merge does with it.
func FuzzReport(f *testing.F) {
	f.Add([]byte(version1(f)))
	f.Add([]byte(`{"version":1,"run":{"selection":{"sweep":true}},"tests":[{"status":"failed","metrics":{"m":{"value":1}}},{"status":"passed","metrics":{"m":{"value":2.5}}}]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		loaded, err := parse(data)
		if err != nil {
			return
		}
		r := &Report{Run: loaded.Run, Tests: loaded.Tests}
		base := &Baseline{File: "f"}
		for i := range loaded.Tests {
			base.histories.Add(&loaded.Tests[i])
		}
		r.Summarize(1, base)
		NewConsole(io.Discard, 0, false).Finish(r, "")
		render(t, r, writeMarkdown)
		if n := bytes.Count(render(t, r, writePage), []byte("</script")); n != 5 {
			t.Errorf("the page ends %d scripts", n)
		}
		if err := xml.Unmarshal(render(t, r, writeJUnit), new(struct{})); err != nil {
			t.Error(err)
		}
		if _, err := parse(render(t, r, writeJSON)); err != nil {
			t.Error(err)
		}
	})
}
