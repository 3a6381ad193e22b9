package programs

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/treadlab/treadlab/harness/internal/golden"
	"github.com/treadlab/treadlab/harness/internal/programs/statelines"
)

func (s *session) Trace() []golden.Checkpoint {
	if len(s.trace) > 0 {
		s.trace[0].Fields = s.fields.Sums()
	}
	return s.trace
}

var notInTrace = regexp.MustCompile(`[^\w.-]`)

func checkpointOf(l *statelines.Line) golden.Checkpoint {
	c := golden.Checkpoint{Tick: l.Tick, Hash: xxhash.Sum64(statelines.Canonical(l.JSON))}
	for _, s := range l.Sections {
		if len(c.Sections) < golden.MaxSections && s.Name != "" && !notInTrace.MatchString(s.Name) { // the others are still in the whole hash
			c.Sections = append(c.Sections, golden.SectionHash{Name: s.Name, Hash: xxhash.Sum64(statelines.Canonical(s.Value))})
		}
	}
	return c
}

func (s *session) logFields(l *statelines.Line) {
	if !s.lab.Recorder.WantsFields() {
		return
	}
	var state any
	decoder := json.NewDecoder(bytes.NewReader(statelines.Canonical(l.JSON)))
	decoder.UseNumber()
	_ = decoder.Decode(&state) // it has been parsed before
	s.logField("", state)
	s.fields.EndCheckpoint()
}

func (s *session) logField(path string, value any) {
	switch value := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			s.logField(strings.TrimPrefix(path+"."+key, "."), value[key])
		}
	case []any:
		s.fields.Add("#"+path, strconv.Itoa(len(value)))
		for _, item := range value {
			s.logField(path+"[]", item)
		}
	default:
		s.fields.Add(path, fmt.Sprintf("%#v", value))
	}
}
