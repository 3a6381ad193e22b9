package record

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/treadlab/treadlab/harness/internal/result"
	"github.com/treadlab/treadlab/internal/wholefile"
)

const (
	maxTables   = 20
	maxColumns  = 100
	maxRows     = 10_000_000
	maxRowBytes = 1 << 30
	// spoolAfter is how much of a table waits in memory.
	spoolAfter = 64 << 10
)

// A Field is one value of a row.
type Field struct {
	Column string
	Cell   result.CSVCell
}

// A rowTable is the rows of one table on their way to a scratch file, which the run's process takes over.
type rowTable struct {
	result.RowSet
	waiting []byte
	path    string
}

// Row adds a row to a table.
func (r *Recorder) Row(name string, fields []Field) error {
	t, err := r.rowTable(name)
	if err != nil {
		return err
	}
	columns, cells := t.Columns, make([]result.CSVCell, len(t.Columns))
	for _, f := range fields {
		i := slices.Index(columns, f.Column)
		if i < 0 {
			if err := checkName("a column's name", f.Column); err != nil {
				return err
			}
			i, columns, cells = len(columns), append(columns, f.Column), append(cells, "")
		}
		switch cells[i] = f.Cell; {
		case len(columns) > maxColumns:
			return fmt.Errorf("the table %q may have %d columns at most", name, maxColumns)
		case len(f.Cell) > maxTextBytes:
			return fmt.Errorf("the text in the column %q has %d bytes, and may have %d at most", f.Column, len(f.Cell), maxTextBytes)
		}
	}
	if r.rows == maxRows || r.rowBytes > maxRowBytes {
		return fmt.Errorf("a test may add %d rows at most, of %d GiB together", maxRows, maxRowBytes>>30)
	}
	before := len(t.waiting)
	t.Columns, t.Count, t.waiting = columns, t.Count+1, result.AppendRow(t.waiting, cells)
	r.rows, r.rowBytes = r.rows+1, r.rowBytes+len(t.waiting)-before
	if len(t.waiting) >= spoolAfter {
		r.spool(t)
	}
	return r.spoolErr
}

func (r *Recorder) rowTable(name string) (*rowTable, error) {
	switch i := slices.IndexFunc(r.tables, func(t *rowTable) bool { return result.SameTable(t.Name, name) }); {
	case i >= 0:
		return r.tables[i], nil
	case len(r.tables) == maxTables:
		return nil, fmt.Errorf("a test may add rows to %d tables at most", maxTables)
	}
	if err := result.CheckTableName(name); err != nil {
		return nil, err
	}
	r.tables = append(r.tables, &rowTable{RowSet: result.RowSet{Name: name, Columns: []string{}}})
	return r.tables[len(r.tables)-1], nil
}

// spool keeps no file open, since a recorder may be dropped without its Finish.
func (r *Recorder) spool(t *rowTable) {
	data := t.waiting
	if t.waiting = t.waiting[:0]; r.options.Rerun || r.spoolErr != nil {
		return
	}
	var f *os.File
	var err error
	if t.path == "" {
		f, err = os.CreateTemp(r.options.ReportDir, result.SpoolPrefix)
	} else {
		f, err = os.OpenFile(t.path, os.O_WRONLY|os.O_APPEND, 0)
	}
	if err == nil {
		t.path = f.Name()
		_, err = f.Write(data)
		err = errors.Join(err, f.Close())
	}
	if err != nil {
		r.spoolErr = fmt.Errorf("cannot keep the rows of %q: %w", t.Name, wholefile.Explain(r.options.ReportDir, err))
	}
}

func (r *Recorder) finishRows() {
	r.tables = slices.DeleteFunc(r.tables, func(t *rowTable) bool { return t.Count == 0 })
	for _, t := range r.tables {
		r.spool(t)
	}
	if r.spoolErr != nil {
		r.tables = nil
	}
	for _, t := range r.tables {
		r.result.Rows = append(r.result.Rows, t.RowSet)
	}
}

// Spools names, after Finish, the file in the report folder that holds each of the result's Rows.
func (r *Recorder) Spools() (names []string) {
	for _, t := range r.tables {
		names = append(names, filepath.Base(t.path))
	}
	return names
}
