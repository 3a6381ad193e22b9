package analysis

import (
	"fmt"
	"math"
	"strconv"

	"github.com/treadlab/treadlab/harness/internal/analysis/stats"
	"github.com/treadlab/treadlab/harness/internal/result"
)

// Figure rounds v to four digits, but never within its whole part. A half goes away from 0, as on the page.
func Figure(v float64) string {
	if v != math.Trunc(v) || math.Abs(v) >= 1e15 {
		v = math.Nextafter(v, 2*v)
	}
	if size := math.Abs(v); size >= 1000 && size < 1e15 {
		return strconv.FormatFloat(v, 'f', 0, 64)
	}
	return strconv.FormatFloat(v, 'g', 4, 64)
}

// Apart gives a Figure with as many more digits as it takes to show how a and b differ.
func Apart(a, b float64) func(float64) string {
	decimals := math.Ceil(-math.Log10(math.Abs(a-b)) - 1e-6)
	digits := math.Floor(math.Log10(max(math.Abs(a), math.Abs(b)))) + 1 + decimals
	if a == b || decimals <= 0 || digits <= 4 {
		return Figure
	}
	return func(v float64) string { return strconv.FormatFloat(v, 'g', int(min(digits, 17)), 64) }
}

// WithUnit is "3 ms" or "3%".
func WithUnit(figure, unit string) string {
	if unit == "" || unit == "%" {
		return figure + unit
	}
	return figure + " " + unit
}

func percent(share float64) string { return strconv.FormatFloat(100*share, 'g', 3, 64) + "%" }

// MetricFigure gives all the digits if rounding would make the value look like a bound that it is not.
func MetricFigure(m result.Metric, v float64) string {
	for _, bound := range []*float64{m.Min, m.Max} {
		if bound != nil && *bound != m.Value && Figure(*bound) == Figure(m.Value) {
			return strconv.FormatFloat(v, 'f', -1, 64)
		}
	}
	return Figure(v)
}

// ShareText rounds a share as the page does: a half goes up, and only all is 100%.
func ShareText(share float64) string {
	if size := math.Abs(share); size > 0.999 && size < 1 {
		return Apart(100*size, 100)(100*share) + "%"
	}
	return percent(share * (1 + 1e-12))
}

// SharesApart is to ShareText what Apart is to Figure.
func SharesApart(a, b float64) func(float64) string {
	if a == b || ShareText(a) != ShareText(b) {
		return ShareText
	}
	return func(share float64) string { return Apart(100*a, 100*b)(100*share) + "%" }
}

func pValue(p float64) string {
	if p < 0.001 {
		return "p < 0.001"
	}
	return fmt.Sprintf("p = %.2g", p)
}

// IntervalText is "" for an estimate that has none.
func IntervalText(e stats.Estimate, format func(float64) string) string {
	if e.Interval == nil {
		return ""
	}
	return format(e.Interval[0]) + " to " + format(e.Interval[1])
}
