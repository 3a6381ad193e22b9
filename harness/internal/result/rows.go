package result

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode"
)

// A RowSet describes the rows that one result added to a table. The rows are in the table's file alone.
type RowSet struct {
	Name    string   `json:"name"`
	Columns []string `json:"columns"`
	Count   int      `json:"count"`
	// Digest lets a merge see that a shard's file still has these rows.
	Digest string `json:"digest"`
}

// A CSVCell is a value as a CSV file shows it, before quoting. It has no control characters but tabs and line ends.
type CSVCell string

// TextCell puts an apostrophe before what a spreadsheet would take for a formula, and
// before an apostrophe, so that taking one off always gives the text back.
func TextCell(text string) CSVCell {
	lines := strings.Split(text, "\r\n")
	for i, line := range lines {
		lines[i] = Visible(line)
	}
	text = strings.Join(lines, "\r\n")
	if start := strings.TrimLeftFunc(text, unicode.IsSpace); strings.IndexAny(start, "=+-@") == 0 || strings.IndexAny(text, "'\t\r\n") == 0 {
		return CSVCell("'" + text)
	}
	return CSVCell(text)
}

// NumberCell has the fewest digits that give v back.
func NumberCell(v float64) CSVCell {
	switch size := math.Abs(v); {
	case size == 0:
		return "0"
	case size < 1e-6 || size >= 1e21:
		return CSVCell(strconv.FormatFloat(v, 'e', -1, 64))
	}
	return CSVCell(strconv.FormatFloat(v, 'f', -1, 64))
}

// Rows wait in scratch files with these between their cells and after each row. No cell holds either.
const CellSeparator, RowEnd = "\x1f", '\x1e'

// AppendRow adds a row in the form that scratch files hold.
func AppendRow(data []byte, cells []CSVCell) []byte {
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	for i, cell := range cells {
		if i > 0 {
			data = append(data, CellSeparator...)
		}
		data = append(data, cell...)
	}
	return append(data, RowEnd)
}

var (
	tableName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\pL\pN_]([\pL\pM\pN_. -]*[\pL\pM\pN_])?$`) })
	// DeviceName matches the names that Windows keeps for itself.
	DeviceName = regexp.MustCompile(`(?i)^(con|prn|aux|nul|com\d|lpt\d)($|\.)`)
)

// CheckTableName refuses a name that is not a file's on every system.
func CheckTableName(name string) error {
	const most = 100
	if DeviceName.MatchString(name) {
		return fmt.Errorf("a table cannot be named %q, which Windows keeps for a device", name)
	}
	if len(name) > most || !tableName().MatchString(name) {
		return fmt.Errorf("a table's name becomes a file's, so it takes up to %d bytes of letters, digits and _, with spaces, dots or - between them, and not %q", most, Clip(name, most))
	}
	return nil
}

// SameTable reports whether two names would be one file where letter case does not count.
func SameTable(a, b string) bool { return a == b || tableKey(a) == tableKey(b) }

func tableKey(name string) string { return strings.ToLower(name) }

// SpoolPrefix starts the name of a scratch file of rows.
const SpoolPrefix = ".treadlab-rows-"
