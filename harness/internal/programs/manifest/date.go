package manifest

import (
	"fmt"
	"strings"
	"time"
)

// FirstDate is that of a manifest which names none.
var FirstDate = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

// dateOf reads a day or a time, with or without quotes. It is in UTC unless it has a zone.
func dateOf(value any) (time.Time, error) {
	// A clock may be 50 years off, and must still fit 64 bits of nanoseconds.
	const firstYear, lastYear = 2020, 2200
	text := fmt.Sprint(value)
	if t, zoned := value.(time.Time); zoned {
		text = t.Format(time.RFC3339)
	} else if value == nil {
		return FirstDate, nil
	}
	for _, layout := range []string{time.DateOnly, time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04"} {
		if t, err := time.Parse(layout, strings.Replace(text, " ", "T", 1)); err == nil && t.Year() >= firstYear && t.Year() <= lastYear {
			return t, nil
		}
	}
	return time.Time{}, fmt.Errorf("%q is no date from the year %d to %d; date takes %s", text, firstYear, lastYear, wants["date"])
}
