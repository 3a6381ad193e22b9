package result

import (
	"cmp"
	"regexp"
	"strings"
)

var (
	location  = regexp.MustCompile(`^(.+?):(\d+): `)
	durations = regexp.MustCompile(`\b(\d+(\.\d+)?(h|ms|µs|ns|m|s))+\b`)
	figures   = regexp.MustCompile(`\b(0x[0-9a-fA-F]+|[0-9a-f]{8,})\b|-?\b\d+([.,]\d+)*`)
	// actual is the end of an assertion's message.
	actual = regexp.MustCompile(`([,:] got|, but both are) .*`)
)

// MaskFigures puts N for the numbers in a text, which vary from seed to seed.
func MaskFigures(text string) string {
	return figures.ReplaceAllString(durations.ReplaceAllString(text, "N s"), "N")
}

// Why is equal for findings that are the same fault under other seeds.
func (f Finding) Why() string {
	if len(f.Sections) > 0 {
		return string(f.Kind) + " in " + strings.Join(f.Sections, ", ")
	}
	return Clip(cmp.Or(f.Cause, string(f.Kind)), MaxBrief)
}

// CauseOfError is the first line of a test's error, without what varies from seed to seed.
func CauseOfError(message string) string {
	first, _, _ := strings.Cut(message, "\n")
	where := location.FindString(first)
	return Clip(where+strings.TrimRight(MaskFigures(actual.ReplaceAllString(first[len(where):], "")), ": "), MaxBrief)
}

// causeOf goes by the first finding that failed the test, or else by its error.
func causeOf(t *Test) string {
	for _, f := range t.Findings {
		if !f.Allowed {
			return f.Why()
		}
	}
	return CauseOfError(t.Error)
}

// DeriveCause gives a failed test a Cause, unless it has one.
func (t *Test) DeriveCause() {
	if t.Status == Failed && t.Cause == "" {
		t.Cause = causeOf(t)
	}
}

// WithoutPlace takes the file and line off the start of an error.
func WithoutPlace(message string) string { return message[len(location.FindString(message)):] }
