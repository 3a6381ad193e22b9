package report

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/treadlab/treadlab/harness/internal/result"
	"github.com/treadlab/treadlab/internal/wholefile"
)

// shardRows reads a shard's CSV files back, in step with its results.
type shardRows struct {
	shard   shard
	readers map[string]*csv.Reader // by file
	files   []*os.File
}

func (s *shardRows) close() {
	for _, f := range s.files {
		_ = f.Close() // they were only read
	}
}

// copyTo gives r the rows of the shard's next result.
func (s *shardRows) copyTo(r *Report, dir string, t *result.Test) error {
	for _, set := range t.Rows {
		at := slices.IndexFunc(s.shard.Experiment.Tables, func(table RowTable) bool { return result.SameTable(table.Name, set.Name) })
		if at < 0 {
			return fmt.Errorf("it lacks the table %q", set.Name)
		}
		table := s.shard.Experiment.Tables[at]
		in, err := s.reader(table)
		if err != nil {
			return err
		}
		digest, err := r.rows.put(dir, t.Index, func(out io.Writer) error { return copyRows(out, in, table, set) })
		if _, malformed := errors.AsType[*csv.ParseError](err); malformed || errors.Is(err, io.EOF) || err == nil && digest != set.Digest {
			return fmt.Errorf("%s no longer has the rows that the shard wrote for %s", table.File, titleOf(t, true))
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (s *shardRows) reader(table RowTable) (*csv.Reader, error) {
	if s.readers[table.File] == nil {
		f, err := os.OpenInRoot(s.shard.dir, table.File)
		if err != nil {
			return nil, fmt.Errorf("%w; merge whole report folders", wholefile.Explain(filepath.Join(s.shard.dir, table.File), err))
		}
		in := csv.NewReader(&returnKeeper{from: f})
		in.ReuseRecord, s.readers[table.File], s.files = true, in, append(s.files, f)
		if head, _ := in.Read(); !slices.EqualFunc(head, table.Head, func(a, b string) bool { return withReturns(a) == b }) {
			return nil, fmt.Errorf("%s no longer has the columns that the shard wrote", table.File)
		}
	}
	return s.readers[table.File], nil
}

// A returnKeeper hides the carriage returns within quoted cells from encoding/csv, which would drop them.
type returnKeeper struct {
	from   io.Reader
	quoted bool
}

func (k *returnKeeper) Read(p []byte) (int, error) {
	n, err := k.from.Read(p)
	for i, b := range p[:n] {
		if k.quoted = k.quoted != (b == '"'); k.quoted && b == '\r' {
			p[i] = result.CellSeparator[0]
		}
	}
	return n, err
}

func withReturns(cell string) string { return strings.ReplaceAll(cell, result.CellSeparator, "\r") }

func copyRows(out io.Writer, in *csv.Reader, table RowTable, set result.RowSet) error {
	places, cells := placesOf(set.Columns, table.Columns), make([]result.CSVCell, len(set.Columns))
	var row []byte
	for range set.Count {
		record, err := in.Read()
		if err != nil {
			return err
		}
		for i, place := range places {
			if place >= 0 {
				cells[i] = result.CSVCell(withReturns(record[len(table.Head)-len(table.Columns)+place]))
			}
		}
		row = result.AppendRow(row[:0], cells)
		if _, err := out.Write(row); err != nil {
			return err
		}
	}
	return nil
}
