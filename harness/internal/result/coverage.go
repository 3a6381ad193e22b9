package result

// Coverage is how much of the Go programs' own code a run under --cover has reached.
type Coverage struct {
	// Profile leads from the report folder to the file that `go tool cover` opens.
	Profile string `json:"profile"`
	Reach
	// Packages are in the order of their paths.
	Packages []PackageCoverage `json:"packages"`
}

// PackageCoverage is one package's part of a Coverage.
type PackageCoverage struct {
	Path string `json:"path"`
	Reach
}

// Reach counts some statements, and those of them that ran.
type Reach struct {
	Statements int `json:"statements"`
	Covered    int `json:"covered"`
}

// Share is from 0 to 1.
func (r Reach) Share() float64 { return float64(r.Covered) / float64(max(r.Statements, 1)) }
