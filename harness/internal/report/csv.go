package report

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"regexp"
)

// csvWriter ends records with CRLF. encoding/csv could, but would then change the newlines within cells too.
type csvWriter struct {
	out    *bufio.Writer
	line   bytes.Buffer
	quoter *csv.Writer
}

func newCSVWriter(out *bufio.Writer) *csvWriter {
	w := &csvWriter{out: out}
	w.quoter = csv.NewWriter(&w.line)
	return w
}

func (w *csvWriter) write(record []string) error {
	w.line.Reset()
	_ = w.quoter.Write(record) // a bytes.Buffer cannot fail
	w.quoter.Flush()
	w.line.Truncate(w.line.Len() - 1)
	w.line.WriteString("\r\n")
	_, err := w.out.Write(w.line.Bytes())
	return err
}

// csvSignature tells a table of ours from another file of the same name.
var csvSignature = regexp.MustCompile(`^test,seed(,|\r\n)`)
