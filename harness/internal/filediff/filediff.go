// Package filediff compares two files, or two folders of them, by their kind.
package filediff

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/treadlab/treadlab/harness/internal/golden/imagediff"
	"github.com/treadlab/treadlab/harness/internal/result"
	"github.com/treadlab/treadlab/internal/wholefile"
)

// Kind is a sort of file that can be compared.
type Kind struct {
	// Name is the "kind" of a result, and Ext the files' ending, in lower case.
	Name, Ext string
	// OnlyByName leaves such files out when two folders are compared.
	OnlyByName bool
	// Sides end the names of files that two machines wrote of one event, such as NAME-host and
	// NAME-peer. Where each of two folders holds one alone, they are compared with each other.
	Sides []string
	// Compare fills in Equal, Message and the details that it has.
	Compare func(a, b string, o Options) (Result, error)
}

// Options apply to pictures.
type Options struct {
	imagediff.Options
	// Out is where the picture of the difference goes: a file, or for two
	// folders a folder.
	Out string
	// inFolder leaves out the picture of two that are equal.
	inFolder bool
}

// Result is how B differs from A.
type Result struct {
	Kind  string `json:"kind"`
	A     string `json:"a"`
	B     string `json:"b"`
	Equal bool   `json:"equal"`
	// Message is one line.
	Message string `json:"message"`
	// Notes are further lines.
	Notes []string `json:"notes,omitempty"`
	// Error is set on a file in a folder that could not be compared.
	Error string `json:"error,omitempty"`

	*Picture
	// Tick is the first that differs, in Sections and there in Fields.
	Tick     *result.Tick `json:"tick,omitempty"`
	Sections []string     `json:"sections,omitempty"`
	Fields   []Field      `json:"fields,omitempty"`
	// Files holds the comparisons within two folders.
	Files []Result `json:"files,omitempty"`
}

// Field is one value of a world, on both sides.
type Field struct {
	Path string       `json:"path"`
	A    result.Value `json:"a"`
	B    result.Value `json:"b"`
}

// Kinds is the table of what can be compared. Files with no known ending are
// tried as its first kind.
type Kinds []Kind

func (kinds Kinds) of(path string) *Kind {
	ext := strings.ToLower(filepath.Ext(path))
	if i := slices.IndexFunc(kinds, func(k Kind) bool { return k.Ext == ext }); i >= 0 {
		return &kinds[i]
	}
	return nil
}

func (kinds Kinds) endings() string {
	var list []string
	for _, k := range kinds {
		list = append(list, k.Ext)
	}
	return strings.Join(list, ", ")
}

// Compare compares two files or two folders.
func (kinds Kinds) Compare(ctx context.Context, a, b string, o Options) (Result, error) {
	if err := o.Validate(); err != nil {
		return Result{}, err
	}
	var folders []string
	out, _ := os.Stat(o.Out) // an output that is not there yet is no input
	for _, path := range []string{a, b} {
		info, err := os.Stat(path)
		if err != nil {
			return Result{}, wholefile.Explain(path, err)
		}
		if out != nil && os.SameFile(info, out) {
			return Result{}, fmt.Errorf("--out would replace %s; name another path", path)
		}
		if info.IsDir() {
			folders = append(folders, path)
		}
	}
	switch len(folders) {
	case 1:
		return Result{}, fmt.Errorf("%s is a folder and the other is a file; give two files or two folders", folders[0])
	case 2:
		return slices.DeleteFunc(slices.Clone(kinds), func(k Kind) bool { return k.OnlyByName }).compareFolders(ctx, a, b, o)
	}
	return kinds.compareFiles(a, b, o)
}

func (kinds Kinds) compareFiles(a, b string, o Options) (Result, error) {
	kind, other := kinds.of(a), kinds.of(b)
	switch {
	case kind == nil && other == nil:
		r, err := kinds[0].run(a, b, o)
		if err != nil {
			err = fmt.Errorf("%w (diff knows files by their endings: %s)", err, kinds.endings())
		}
		return r, err
	case kind == nil:
		kind = other
	case other != nil && other != kind:
		return Result{}, fmt.Errorf("cannot compare %s with %s: they are different kinds of file", a, b)
	}
	if kind.Name != PNG.Name && (o.Out != "" || o.Threshold != 0 || o.MaxPixels != 0) {
		return Result{}, fmt.Errorf("--out, --threshold and --max-pixels are for pictures, and %s is not one", a)
	}
	return kind.run(a, b, o)
}

func (k *Kind) run(a, b string, o Options) (Result, error) {
	r, err := k.Compare(a, b, o)
	r.Kind, r.A, r.B = k.Name, a, b
	return r, err
}
