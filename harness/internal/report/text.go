package report

import (
	"math"
	"strconv"
	"strings"
)

// figure rounds v to four digits, but never within its whole part. A half goes away from 0, as on the page.
func figure(v float64) string {
	if v != math.Trunc(v) || math.Abs(v) >= 1e15 {
		v = math.Nextafter(v, 2*v)
	}
	if size := math.Abs(v); size >= 1000 && size < 1e15 {
		return strconv.FormatFloat(v, 'f', 0, 64)
	}
	return strconv.FormatFloat(v, 'g', 4, 64)
}

func withUnit(figure, unit string) string {
	if unit == "" || unit == "%" {
		return figure + unit
	}
	return figure + " " + unit
}

func percent(share float64) string { return strconv.FormatFloat(100*share, 'g', 3, 64) + "%" }

func indent(text, prefix string) string {
	return prefix + strings.ReplaceAll(strings.TrimRight(text, "\n"), "\n", "\n"+prefix) + "\n"
}
