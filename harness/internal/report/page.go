package report

import "bytes"

func writePage(out *bytes.Buffer, d *document) error {
	out.WriteString(`<!doctype html><meta name="generator" content="treadlab"><h1>` + d.Summary.String() + "</h1>\n")
	return nil
}
