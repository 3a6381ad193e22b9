package report

import (
	"encoding/json"
	"strconv"
)

// EntryKind tells the entries of a story apart.
type EntryKind string

// The kinds of entry.
const (
	NoteEntry   EntryKind = "note"
	MetricEntry EntryKind = "metric"
	FrameEntry  EntryKind = "frame"
)

// Entry is one step of the illustrated account that a script gives of itself.
type Entry struct {
	Kind EntryKind `json:"kind"`
	At   Seconds   `json:"at"`
	// Text is a note's paragraph, or the name of a metric or a frame.
	Text   string  `json:"text"`
	Metric *Metric `json:"metric,omitempty"`
	// Path leads from the report folder to a frame of that Width and Height.
	Path   string `json:"path,omitempty"`
	Width  int    `json:"width,omitempty"`
	Height int    `json:"height,omitempty"`
}

// FrameDiff is a frame that failed against its golden.
type FrameDiff struct {
	Name    string  `json:"name"`
	At      Seconds `json:"at"`
	Golden  string  `json:"golden"`
	Message string  `json:"message"`
	// Expected, Actual and Diff lead from the report folder. A missing
	// golden has only Actual.
	Expected string        `json:"expected,omitempty"`
	Actual   string        `json:"actual"`
	Diff     string        `json:"diff,omitempty"`
	Width    int           `json:"width"`
	Height   int           `json:"height"`
	Pixels   int           `json:"pixels"`
	Regions  []Region      `json:"regions,omitempty"`
	Panels   []PanelChange `json:"panels,omitempty"`
}

// Region is a box around changed pixels that lie close together.
type Region struct {
	X      int `json:"x"`
	Y      int `json:"y"`
	W      int `json:"w"`
	H      int `json:"h"`
	Pixels int `json:"pixels"`
}

// PanelChange is what differs within one panel of a frame.
type PanelChange struct {
	Name   string       `json:"name"`
	Pixels int          `json:"pixels"`
	Text   []TextChange `json:"text,omitempty"`
}

// TextChange is a line of a panel. Was is empty if it is new, Now if it is gone.
type TextChange struct {
	Was string `json:"was"`
	Now string `json:"now"`
}

// Lane is one peer's row of the timeline.
type Lane struct {
	Peer  string `json:"peer"`
	Spans []Span `json:"spans,omitempty"`
	Marks []Mark `json:"marks,omitempty"`
}

// Span is a stretch of time in one phase. The page has colours for "lobby",
// "joining", "playing", "hosting", "frozen", "over" and "down".
type Span struct {
	Phase string  `json:"phase"`
	From  Seconds `json:"from"`
	To    Seconds `json:"to"`
}

// MarkKind tells the marks on a lane apart.
type MarkKind string

// The kinds of mark.
const (
	InputMark   MarkKind = "input"
	FaultMark   MarkKind = "fault"
	DeathMark   MarkKind = "death"
	FindingMark MarkKind = "finding"
)

// Mark is a moment on a lane.
type Mark struct {
	Kind MarkKind `json:"kind"`
	At   Seconds  `json:"at"`
	Text string   `json:"text"`
}

// Series is one peer's line on a plot. Those with the same Name share a plot.
type Series struct {
	Peer string `json:"peer"`
	// Name is the plot's title, such as "rtt", "loss" or "bandwidth in".
	Name   string  `json:"name"`
	Unit   string  `json:"unit,omitempty"`
	Points []Point `json:"points"`
}

// Point is a virtual time in seconds, and a value.
type Point [2]float64

// Election is what the peers measured of each other, and whom they chose.
type Election struct {
	Peers []string `json:"peers"`
	// Matrix[i][j] is what Peers[i] measured of Peers[j]; nil is no answer.
	Matrix [][]*Probe `json:"matrix"`
	// Scores is optional: a figure or a remark for each peer as a candidate.
	Scores []string `json:"scores,omitempty"`
	Winner string   `json:"winner"`
}

// Probe is one cell of an election's matrix.
type Probe struct {
	RTTMillis   float64 `json:"rtt_ms"`
	LossPercent float64 `json:"loss_percent"`
	Relayed     bool    `json:"relayed,omitempty"`
}

// LogLine is a line of a peer's log.
type LogLine struct {
	At   Seconds `json:"at"`
	Peer string  `json:"peer"`
	// Level is "debug", "info", "warn" or "error".
	Level string `json:"level"`
	Text  string `json:"text"`
}

// Value is a field's value as text. In JSON, a whole number that every reader
// can hold exactly is a number, and anything else is a string.
type Value string

// ValueOfJSON takes the quotes off a JSON value that is text.
func ValueOfJSON(value string) Value {
	_ = json.Unmarshal([]byte(value), &value) // any other value stays as it is
	return Value(value)
}

// MarshalJSON implements json.Marshaler.
func (v Value) MarshalJSON() ([]byte, error) {
	n, err := strconv.ParseInt(string(v), 10, 54)
	if err == nil && strconv.FormatInt(n, 10) == string(v) {
		return []byte(v), nil
	}
	return json.Marshal(string(v))
}

// UnmarshalJSON implements json.Unmarshaler.
func (v *Value) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return json.Unmarshal(data, (*string)(v))
	}
	*v = Value(data)
	return nil
}
