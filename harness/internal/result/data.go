package result

// Data is what a result adds to the run's experiment. Every seed of a sweep keeps it.
type Data struct {
	Tallies []Tally `json:"tallies,omitempty"`
	Bounds  []Bound `json:"bounds,omitempty"`
	// ReproSweep is the command that judges the Bounds again.
	ReproSweep string    `json:"repro_sweep,omitempty"`
	Rows       []RowSet  `json:"rows,omitempty"`
	Heatmaps   []Heatmap `json:"heatmaps,omitempty"`
	// Map is a PNG file to draw the Heatmaps over, with one pixel to a unit.
	Map []byte `json:"map,omitempty"`
	// ParamsRead names the parameters that the script asked for, in a run that has any.
	ParamsRead []string `json:"params_read,omitempty"`
}

// MaxLabels bounds the labels of a tally. Any more that later seeds bring are counted together.
const MaxLabels = 100

// Tally is one result's count of each label.
type Tally struct {
	Name   string   `json:"name"`
	Labels []string `json:"labels"`
	Counts []int    `json:"counts"`
	// Declared says that the script listed all the labels that can occur.
	Declared bool `json:"declared,omitempty"`
}

// Heatmap is one result's points, counted in cells.
type Heatmap struct {
	Name string `json:"name"`
	// OffMap says that the points are not places on the game's map.
	OffMap bool `json:"off_map,omitempty"`
	Cells
}
