package report

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"

	"github.com/treadlab/treadlab/harness/internal/result"
)

// document is a report on its way into dir. The writers take one result at a
// time, so that a long sweep is never in memory twice.
type document struct {
	*Report
	dir string
}

// encodeTest writes empty lists as such, so that no reader meets a null.
func encodeTest(t result.Test) ([]byte, error) {
	t.Findings, t.Artifacts = orEmpty(t.Findings), orEmpty(t.Artifacts)
	if t.Metrics == nil {
		t.Metrics = map[string]result.Metric{}
	}
	if !needsAccept(&t) {
		t.Accept = ""
	}
	data, err := json.Marshal(&t)
	if err != nil {
		return nil, fmt.Errorf("the result of %q: %w", t.Name, err)
	}
	return data, nil
}

// head is the report without its tests.
func (d *document) head() *Report {
	head := *d.Report
	head.Tests = nil
	return &head
}

// writeJSON gives each test one line, which suits grep and keeps plots compact.
func writeJSON(out *bufio.Writer, d *document) error {
	head, err := json.MarshalIndent(d.head(), "", "  ")
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "%s,\n  \"tests\": [", bytes.TrimSuffix(head, []byte("\n}")))
	separator := ""
	for t := range d.results() {
		data, err := encodeTest(d.inFull(t))
		if err != nil {
			return err
		}
		fmt.Fprintf(out, "%s\n    %s", separator, data)
		separator = ","
	}
	fmt.Fprint(out, "\n  ]\n}\n")
	return nil
}

func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}
