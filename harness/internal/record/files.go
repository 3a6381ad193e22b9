package record

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/treadlab/treadlab/harness/internal/golden/imagediff"
	"github.com/treadlab/treadlab/harness/internal/result"
	"github.com/treadlab/treadlab/internal/lazy"
	"github.com/treadlab/treadlab/internal/wholefile"
)

const (
	maxPictures = 500
	// maxHeldBytes may wait in memory, unencoded, for the test's end, when it
	// is known whether they are wanted.
	maxHeldBytes = 32 << 20
)

// Attach keeps a file with the result: a "replay", "pcap", "bundle" or
// "script". It takes data, and returns the path that the file has if it is kept.
func (r *Recorder) Attach(name, kind string, data []byte) string {
	return r.files.onDisk(r.Keep(name, kind, data))
}

// Keep is Attach, but its path leads from the report folder.
func (r *Recorder) Keep(name, kind string, data []byte) string {
	return r.files.add(name, kind, len(data), func() ([]byte, error) { return data, nil })
}

// files are the artifacts of one result, in a folder of their own.
type files struct {
	reportDir, folder string
	taken             map[string]bool
	held              []heldFile
	heldBytes         int
	pictures          int
	written           []result.Artifact
	err               error // the first failure to write
}

type heldFile struct {
	result.Artifact
	build func() ([]byte, error)
}

var (
	notInFolder = regexp.MustCompile(`[^a-z0-9]+`)
	notInFile   = lazy.Regexp(`[^\pL\pM\pN_.+ -]+|^[. ]+|[. ]+$|\.\.+`)
)

func newFiles(o Options) files {
	slug := notInFolder.ReplaceAllString(strings.ToLower(o.Name), "-")
	folder := strings.TrimRight(fmt.Sprintf("%04d-%s", o.Index+1, strings.TrimLeft(slug[:min(len(slug), 48)], "-")), "-")
	if o.Sweep {
		folder += fmt.Sprintf("-seed-%d", o.Seed)
	}
	if o.Run > 0 {
		folder += fmt.Sprintf("-run-%d", o.Run+1)
	}
	return files{reportDir: o.ReportDir, folder: path.Join(result.ArtifactsDir, folder), taken: map[string]bool{}}
}

func (f *files) onDisk(path string) string {
	return filepath.Join(f.reportDir, filepath.FromSlash(path))
}

// fileName makes of name one that every system takes and this result has not used.
func (f *files) fileName(name string) string {
	ext := notInFile().ReplaceAllString("x"+path.Ext(name), "_")[1:]
	stem := cmp.Or(notInFile().ReplaceAllString(result.Clip(strings.TrimSuffix(name, path.Ext(name)), 120), "_"), "_")
	stem = result.DeviceName.ReplaceAllString(stem, "_$0")
	name = stem + ext
	for n := 2; f.taken[strings.ToLower(name)]; n++ {
		name = fmt.Sprintf("%s-%d%s", stem, n, ext)
	}
	f.taken[strings.ToLower(name)] = true
	return name
}

// add returns the file's path from the report folder.
func (f *files) add(name, kind string, size int, build func() ([]byte, error)) string {
	name = f.fileName(name)
	a := result.Artifact{Name: name, Kind: kind, Path: path.Join(f.folder, name)}
	f.held = append(f.held, heldFile{a, build})
	if f.heldBytes += size; f.heldBytes > maxHeldBytes {
		f.flush()
	}
	return a.Path
}

// addPicture keeps encoded if there is any, and else p, to be encoded if wanted.
func (f *files) addPicture(name, kind string, p *imagediff.Picture, encoded []byte) string {
	f.pictures++
	if encoded != nil {
		return f.add(name+".png", kind, len(encoded), func() ([]byte, error) { return encoded, nil })
	}
	return f.add(name+".png", kind, len(p.Pix), p.PNG)
}

func (f *files) flush() {
	for _, h := range f.held {
		data, err := h.build()
		if err == nil {
			err = wholefile.Write(f.onDisk(h.Path), data)
		}
		if err != nil {
			f.err = cmp.Or(f.err, fmt.Errorf("cannot keep %s in the report: %w", h.Name, err))
			continue
		}
		h.Bytes = len(data)
		f.written = append(f.written, h.Artifact)
	}
	f.held, f.heldBytes = nil, 0
}

// discard removes what had to be written early.
func (f *files) discard() error {
	if len(f.written) == 0 {
		return nil
	}
	var errs []error
	for _, a := range f.written {
		errs = append(errs, os.Remove(f.onDisk(a.Path)))
	}
	_ = os.Remove(f.onDisk(f.folder)) // stays if it holds anything else
	return errors.Join(errs...)
}
