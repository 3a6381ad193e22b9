package report

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/treadlab/treadlab/harness/internal/analysis"
	"github.com/treadlab/treadlab/harness/internal/result"
	"github.com/treadlab/treadlab/internal/wholefile"
)

const (
	// maxRunTables and maxRunColumns are over all results, which may each bring their own.
	maxRunTables, maxRunColumns = 200, 1000
	previewRows                 = 10
)

// A RowTable is one CSV file of the report.
type RowTable struct {
	Name string `json:"name"`
	File string `json:"file"`
	Rows int    `json:"rows"`
	// Head is the file's first line: the test, the seed, the parameters, and then the Columns.
	Head    []string   `json:"head"`
	Columns []string   `json:"columns"`
	Preview [][]string `json:"preview"`

	parts []rowPart
}

// A rowPart is one result's rows of one table. Parts share what they can, since there is one for each seed.
type rowPart struct {
	of      *analysis.Case
	seed    uint64
	columns []string
	at      extent
}

type extent struct{ offset, length int64 }

// rowStore is a scratch file that holds the rows of all results until the columns are known.
type rowStore struct {
	scratch
	// extents has, by a result's index, where each of its Rows lies.
	extents map[int][]extent
	// err is the first failure, and tooMany a limit that was passed. Either fails Write.
	err, tooMany error
}

// put appends what fill writes, as the next of a result's Rows.
func (s *rowStore) put(dir string, index int, fill func(io.Writer) error) (digest string, err error) {
	if s.file == nil {
		if s.scratch, err = newScratch(dir, result.SpoolPrefix); err != nil {
			return "", err
		}
		s.extents = map[int][]extent{}
	}
	to, hash := io.NewOffsetWriter(s.file, s.size), xxhash.New()
	out := bufio.NewWriter(io.MultiWriter(to, hash))
	if err := fill(out); err != nil {
		return "", err
	}
	if err := out.Flush(); err != nil {
		return "", wholefile.Explain(dir, err)
	}
	length, _ := to.Seek(0, io.SeekCurrent) // it only counts
	s.extents[index], s.size = append(s.extents[index], extent{s.size, length}), s.size+length
	return fmt.Sprintf("%016x", hash.Sum64()), nil
}

// TakeRows moves the rows of a result that is about to be added, from the scratch files in dir that hold them.
func (r *Report) TakeRows(t *result.Test, dir string, spools []string) {
	if t.Status == result.Skipped {
		t.Rows = nil
	}
	for i := range t.Rows {
		path := filepath.Join(dir, spools[i])
		digest, err := r.rows.put(dir, t.Index, func(out io.Writer) error {
			f, err := os.Open(path)
			if err == nil {
				_, err = io.Copy(out, f)
				err = errors.Join(err, f.Close(), os.Remove(path))
			}
			if err != nil {
				return wholefile.Explain(path, err)
			}
			return nil
		})
		t.Rows[i].Digest, r.rows.err = digest, cmp.Or(r.rows.err, err)
	}
}

// rowTables gathers the tables of a run, from its results in order.
type rowTables struct {
	list []RowTable
	// tooMany says which limit was passed, if one was.
	tooMany error
	last    *analysis.Case
}

func (all *rowTables) add(t *result.Test, extents []extent) {
	if all.last == nil || all.last.Test != t.Name || !maps.Equal(all.last.Params, t.Params) {
		all.last = &analysis.Case{Test: t.Name, Params: t.Params}
	}
	for i, set := range t.Rows[:min(len(t.Rows), len(extents))] {
		at := slices.IndexFunc(all.list, func(table RowTable) bool { return result.SameTable(table.Name, set.Name) })
		if at < 0 && len(all.list) == maxRunTables {
			all.tooMany = fmt.Errorf("a run may have %d tables at most, so %q was not written", maxRunTables, set.Name)
			continue
		} else if at < 0 {
			at, all.list = len(all.list), append(all.list, RowTable{Name: set.Name, File: set.Name + ".csv", Columns: []string{}})
		}
		table := &all.list[at]
		if n := len(table.parts); n > 0 && slices.Equal(table.parts[n-1].columns, set.Columns) {
			set.Columns = table.parts[n-1].columns
		}
		for _, column := range set.Columns {
			switch {
			case slices.Contains(table.Columns, column):
			case len(table.Columns) == maxRunColumns:
				all.tooMany = fmt.Errorf("a table may have %d columns over a run at most, so %s lacks %q", maxRunColumns, table.File, column)
			default:
				table.Columns = append(table.Columns, column)
			}
		}
		table.Rows, table.parts = table.Rows+set.Count, append(table.parts, rowPart{all.last, t.Seed, set.Columns, extents[i]})
	}
}

var errEnough = errors.New("enough rows")

// complete gives a table its head and its preview.
func (r *Report) complete(table *RowTable) {
	table.Head = []string{"test", "seed"}
	for _, name := range slices.Concat(r.Run.Selection.ParamNames(), table.Columns) {
		cell := string(result.TextCell(name))
		for slices.Contains(table.Head, cell) {
			cell += "_"
		}
		table.Head = append(table.Head, cell)
	}
	err := r.eachRow(table, func(record []string) error {
		if len(table.Preview) == previewRows {
			return errEnough
		}
		var row []string
		for _, cell := range record {
			row = append(row, strings.Clone(result.Clip(cell, 100)))
		}
		table.Preview = append(table.Preview, row)
		return nil
	})
	if !errors.Is(err, errEnough) {
		r.rows.err = cmp.Or(r.rows.err, err)
	}
}

// eachRow gives take the table's rows under its Head, in a slice that it uses again.
func (r *Report) eachRow(table *RowTable, take func([]string) error) error {
	record, in := make([]string, len(table.Head)), bufio.NewReader(nil)
	own := record[len(table.Head)-len(table.Columns):]
	for _, part := range table.parts {
		record[0], record[1] = string(result.TextCell(part.of.Test)), strconv.FormatUint(part.seed, 10)
		for i, name := range r.Run.Selection.ParamNames() {
			record[2+i] = string(paramCell(part.of.Params[name]))
		}
		places := placesOf(part.columns, table.Columns)
		for in.Reset(io.NewSectionReader(r.rows.file, part.at.offset, part.at.length)); ; {
			row, err := in.ReadString(result.RowEnd)
			if errors.Is(err, io.EOF) {
				break
			} else if err != nil {
				return err
			}
			clear(own)
			for i, cell := range strings.Split(row[:len(row)-1], result.CellSeparator) {
				if i < len(places) && places[i] >= 0 {
					own[places[i]] = cell
				}
			}
			if err := take(record); err != nil {
				return err
			}
		}
	}
	return nil
}

// placesOf finds each column among all, or gives -1.
func placesOf(columns, all []string) []int {
	places := make([]int, len(columns))
	for i, column := range columns {
		places[i] = slices.Index(all, column)
	}
	return places
}

func (table *RowTable) output() output {
	return output{table.File, func(out *bufio.Writer, d *document) error {
		w := newCSVWriter(out)
		return cmp.Or(w.write(table.Head), d.eachRow(table, w.write))
	}, csvSignature}
}

func rowTablesTable(tables []RowTable, dir string) *table {
	t := &table{title: "Tables"}
	for _, rows := range tables {
		t.add(fmt.Sprintf("%s: %s of %s", filepath.Join(dir, rows.File), result.Count(rows.Rows, "row"), result.Clip(strings.Join(rows.Head, ", "), 200)))
	}
	return t
}

func paramCell(value string) result.CSVCell {
	if _, ok := result.ParamNumber(value); ok {
		return result.CSVCell(strings.TrimPrefix(value, "+"))
	}
	return result.TextCell(value)
}
