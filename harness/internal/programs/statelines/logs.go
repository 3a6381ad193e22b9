package statelines

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/treadlab/treadlab/harness/internal/filediff"
	"github.com/treadlab/treadlab/harness/internal/programs/transcript"
	"github.com/treadlab/treadlab/harness/internal/result"
	"github.com/treadlab/treadlab/internal/usertext"
	"github.com/treadlab/treadlab/internal/wholefile"
)

const maxLogBytes = 512 << 20

// LogKind compares the state lines of two logs from real play.
var LogKind = filediff.Kind{Name: "log", Ext: ".log", OnlyByName: true, Compare: compareLogs}

func compareLogs(a, b string, _ filediff.Options) (filediff.Result, error) {
	var c Comparer
	var first *Difference
	var rounds []string
	for i, path := range []string{a, b} {
		err := readLog(path, func(l *Line, text []byte) error {
			if len(rounds) == 0 || rounds[len(rounds)-1] != l.Round {
				rounds = append(rounds, l.Round)
			}
			d, err := c.Add(Printing{Line: l, Peer: "AB"[i : i+1], Source: func() ([]byte, error) { return text, nil }})
			if d != nil && (first == nil || d.Round == first.Round && d.Tick < first.Tick || slices.Index(rounds, d.Round) < slices.Index(rounds, first.Round)) {
				first = d
			}
			return err
		})
		if err != nil {
			return filediff.Result{}, err
		}
	}
	switch {
	case c.Compared == 0:
		return filediff.Result{}, fmt.Errorf("%s and %s have no section in common at any tick of one round, so nothing was compared", a, b)
	case first == nil:
		return filediff.Result{Equal: true, Message: fmt.Sprintf("the same: %s compared, of %d in both logs", result.Count(c.Compared, "state line"), c.Lines)}, nil
	}
	r := filediff.Result{Message: "they first differ at " + first.Moment.String(), Tick: &first.Tick, Sections: first.Sections}
	for _, f := range first.Fields {
		r.Fields = append(r.Fields, filediff.Field{Path: f.Path, A: f.Host, B: f.Peer})
	}
	return r, nil
}

func readLog(path string, take func(l *Line, text []byte) error) error {
	data, err := wholefile.Read(path, maxLogBytes)
	if err == nil {
		data, err = usertext.Decode(data)
	}
	if err != nil {
		return err
	}
	number, found, docker := 0, false, dockerLog{}
	for text := range bytes.Lines(data) {
		number++
		text = transcript.Plain(docker.unwrap(text))
		switch l, err := Parse(text); {
		case err != nil && bytes.HasSuffix(text, []byte("\n")): // a crash may have cut the last line short
			return fmt.Errorf("%s:%d: %w", path, number, err)
		case l != nil:
			found = true
			if err := take(l, text); err != nil {
				return err
			}
		}
	}
	if !found {
		return fmt.Errorf(`%s has no state lines, such as: %s{"tick":1,"score":0}`, path, Marker)
	}
	return nil
}

// A dockerLog has the unended line of each stream, since Docker cuts long lines into several entries.
type dockerLog map[string][]byte

// unwrap gives the line that an entry of Docker's JSON log ends, or nil. Other text comes back as it is.
func (d dockerLog) unwrap(text []byte) []byte {
	var entry struct{ Log, Stream string }
	if !bytes.HasPrefix(text, []byte(`{"log":`)) || json.Unmarshal(text, &entry) != nil {
		return text
	}
	d[entry.Stream] = append(d[entry.Stream], entry.Log...)
	line := d[entry.Stream]
	if entry.Stream != "" && !bytes.HasSuffix(line, []byte("\n")) {
		return nil
	}
	delete(d, entry.Stream)
	return line
}
