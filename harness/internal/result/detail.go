package result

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
	Corner
}

// A Corner says where a picture starts, if it is a part of a frame.
type Corner struct {
	Left int `json:"left,omitempty"`
	Top  int `json:"top,omitempty"`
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
	Corner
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
	// Moved says how a line whose words are the same has changed: "moved by 4, 0 px".
	Moved string `json:"moved,omitempty"`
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

// The kinds of mark that every game has. It may add its own.
const (
	InputMark   MarkKind = "input"
	FaultMark   MarkKind = "fault"
	FindingMark MarkKind = "finding"
	WarningMark MarkKind = "warning"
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
	// Ranges is set if Peer is Others. Each point is then their median, and this has their least and their most.
	Ranges [][2]float64 `json:"ranges,omitempty"`
	// Noisy says that it differs between two runs of one seed, as CPU time does.
	Noisy bool `json:"noisy,omitempty"`
}

// Others stands for the peers of a crowd that have no line of their own.
const Others = "the others"

// Point is a virtual time in seconds, and a value.
type Point [2]float64

// Table is something that a game wants shown.
type Table struct {
	Title   string   `json:"title"`
	Caption string   `json:"caption,omitempty"`
	Head    []string `json:"head"`
	Rows    [][]Cell `json:"rows"`
}

// Cell is one cell of a table.
type Cell struct {
	Text string `json:"text"`
	// Note stands under the text, and Badge beside it.
	Note  string `json:"note,omitempty"`
	Badge string `json:"badge,omitempty"`
	// Heat shades the cell, against the table's greatest.
	Heat *float64 `json:"heat,omitempty"`
	Bad  bool     `json:"bad,omitempty"`
}

// LogLine is a line of a peer's log.
type LogLine struct {
	At   Seconds `json:"at"`
	Peer string  `json:"peer"`
	// Level is "debug", "info", "warn" or "error".
	Level string `json:"level"`
	Text  string `json:"text"`
	// Gap is set on a line that stands for that many which were left out.
	Gap int `json:"gap,omitempty"`
}

// Value is a field's value as text. In JSON, a whole number that every reader
// can hold exactly is a number, and anything else is a string.
type Value string

// ValueOfJSON takes the quotes off a JSON value that is text, unless it would then pass for another value.
func ValueOfJSON(value string) Value {
	var text string
	if json.Unmarshal([]byte(value), &text) != nil || value == "null" || json.Valid([]byte(text)) {
		return Value(value)
	}
	return Value(text)
}

// Decoded gives the value as encoding/json would.
func (v Value) Decoded() (decoded any) {
	if json.Unmarshal([]byte(v), &decoded) != nil {
		return string(v)
	}
	return decoded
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

// Steps is a test call by call, with pictures of some of its moments.
type Steps struct {
	Calls   []Step   `json:"calls,omitempty"`
	Moments []Moment `json:"moments,omitempty"`
	// Note says what is missing or cannot be trusted.
	Note string `json:"note,omitempty"`
	// Digest is that of the run that drew them.
	Digest string `json:"digest,omitempty"`
}

// Step is a call that a script made, or the test's failure.
type Step struct {
	Line   int     `json:"line"`
	From   Seconds `json:"from"`
	To     Seconds `json:"to"`
	Call   string  `json:"call"`
	Result string  `json:"result,omitempty"`
	// Failed says that Result is an error. Failure marks the one step that failed the test.
	Failed  bool `json:"failed,omitempty"`
	Failure bool `json:"failure,omitempty"`
	// Moment is the index of the latest that was kept by the step's end, or -1. It is Stale if the peers have changed since.
	Moment int  `json:"moment"`
	Stale  bool `json:"stale,omitempty"`
	// Pointer is where the step put a peer's cursor.
	Pointer *Pointer `json:"pointer,omitempty"`
	// Gap counts the calls that are left out before this one.
	Gap int `json:"gap,omitempty"`
}

// Pointer is a place on a peer's screen, as shares of its width and height.
type Pointer struct {
	Peer string  `json:"peer"`
	X    float64 `json:"x"`
	Y    float64 `json:"y"`
}

// Moment is every peer at one time.
type Moment struct {
	At    Seconds    `json:"at"`
	Tick  Tick       `json:"tick"`
	Peers []PeerView `json:"peers"`
}

// PeerView is one peer at a Moment. Path leads to its screen, if it has one.
type PeerView struct {
	Peer   string `json:"peer"`
	Label  string `json:"label"`
	State  string `json:"state,omitempty"`
	Path   string `json:"path,omitempty"`
	Width  int    `json:"width,omitempty"`
	Height int    `json:"height,omitempty"`
}
