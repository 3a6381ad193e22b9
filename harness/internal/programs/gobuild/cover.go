package gobuild

import (
	"cmp"
	"encoding/json"
	"fmt"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Go's own -cover writes its counters when a program exits, which a killed one never does. So a build with Cover
// has a file of marks beside it, with a byte for each block of statements, and all its processes map that file.
const (
	// MarksVariable, in a program's environment, has the path at which it finds its [Marks].
	MarksVariable = "TREADLAB_COVER"

	blocksSuffix = ".blocks"
)

// Marks is the file in which a binary that was built with Cover marks what it runs.
func Marks(binary string) string { return binary + ".marks" }

// Profile gives what has run so far of the build in a folder, as the lines of a cover profile. Any other folder has none.
func Profile(folder string) (string, error) {
	entries, err := os.ReadDir(folder)
	var profile strings.Builder
	for _, entry := range entries {
		binary, is := strings.CutSuffix(filepath.Join(folder, entry.Name()), blocksSuffix)
		if !is {
			continue
		}
		blocks, blocksErr := os.ReadFile(binary + blocksSuffix)
		marks, marksErr := os.ReadFile(Marks(binary))
		if err := cmp.Or(blocksErr, marksErr); err != nil {
			return "", err
		}
		for block := range strings.Lines(string(blocks)) {
			if len(marks) == 0 {
				return "", fmt.Errorf("%s has cut short the file that %s names", filepath.Base(binary), MarksVariable)
			}
			fmt.Fprintln(&profile, strings.TrimSpace(block), min(marks[0], 1))
			marks = marks[1:]
		}
	}
	return profile.String(), err
}

// marker is a file to add to each package. Its name comes first, so that its variable is set before the package's own.
// The marks are outside Go's heap, so the race detector neither reports them nor takes them for locks.
const markerName, marker = "0treadlab.go", `package %s

import treadlabSyscall "syscall"

var treadlabMarks = treadlabMapMarks()

func treadlabMapMarks() []byte {
	const size = %d
	path, _ := treadlabSyscall.Getenv("` + MarksVariable + `")
	file, _ := treadlabSyscall.Open(path, treadlabSyscall.O_RDWR|treadlabSyscall.O_CLOEXEC, 0)
	defer treadlabSyscall.Close(file)
	// To map it for writing at once would earn a warning about the file's date.
	marks, err := treadlabSyscall.Mmap(file, 0, size, treadlabSyscall.PROT_READ, treadlabSyscall.MAP_SHARED)
	if err != nil { // in a child process that has another environment
		marks, _ = treadlabSyscall.Mmap(-1, 0, size, treadlabSyscall.PROT_READ, treadlabSyscall.MAP_PRIVATE|treadlabSyscall.MAP_ANON)
	}
	treadlabSyscall.Mprotect(marks, treadlabSyscall.PROT_READ|treadlabSyscall.PROT_WRITE)
	return marks
}

func treadlabMark(block int) {
	if treadlabMarks[block] == 0 { // or else cores would fight over it
		treadlabMarks[block] = 1
	}
}
`

// cover gives an overlay that has the program's own packages too, with marks.
func (t *tool) cover(packages []listed, overlay, binary string) (string, error) {
	var o struct{ Replace map[string]string }
	o.Replace = map[string]string{}
	if overlay != "" {
		data, err := os.ReadFile(overlay)
		if err := cmp.Or(err, json.Unmarshal(data, &o)); err != nil {
			return "", err
		}
	}
	folder := binary + ".sources"
	err := os.Mkdir(folder, 0o700)
	put := func(path, text string) {
		o.Replace[path] = filepath.Join(folder, fmt.Sprint(len(o.Replace), ".go"))
		err = cmp.Or(err, os.WriteFile(o.Replace[path], []byte(text), 0o600))
	}
	var blocks []string
	for _, p := range packages {
		if !p.isEditable() || p.Module.Path == ebitengine || p.InvalidGoFiles != nil {
			continue
		}
		before := len(blocks)
		for _, name := range slices.Concat(p.GoFiles, p.CgoFiles) {
			// A file that does not parse is left for the build to complain of.
			if counted, failed := t.run("tool", "cover", "-mode=set", "-var="+counters, filepath.Join(p.Dir, name)); failed == nil {
				source, more := withMarks(string(counted), p.ImportPath+"/"+name, len(blocks))
				put(filepath.Join(p.Dir, name), source)
				blocks = append(blocks, more...)
			} else if _, broken := parser.ParseFile(token.NewFileSet(), filepath.Join(p.Dir, name), nil, 0); broken == nil {
				return "", failed
			}
		}
		if len(blocks) > before {
			put(filepath.Join(p.Dir, markerName), fmt.Sprintf(marker, p.Name, len(blocks)))
		}
	}
	data, _ := json.Marshal(o) // it has only strings
	overlay = filepath.Join(folder, "overlay.json")
	return overlay, cmp.Or(err, os.WriteFile(overlay, data, 0o600),
		os.WriteFile(Marks(binary), make([]byte, len(blocks)), 0o600), os.WriteFile(binary+blocksSuffix, []byte(strings.Join(blocks, "")), 0o600))
}

// counters is the variable that `go tool cover` is told to count in. It declares that after the source, with a table of the blocks.
const counters = "treadlabCounters"

var (
	counting   = regexp.MustCompile(counters + `\.Count\[(\d+)\] = 1`)
	blockSpan  = regexp.MustCompile(`(?m)^\s*(\d+), (\d+), (0x\w+), // \[`)
	blockCount = regexp.MustCompile(`(?m)^\s*(\d+), // \d`)
)

// withMarks turns the counters in a file into marks, from a first one on, and lists the blocks as a profile does.
func withMarks(counted, name string, first int) (source string, blocks []string) {
	_, counted, _ = strings.Cut(counted, "\n") // a line directive
	source, table, _ := strings.Cut(counted, "\nvar "+counters+" = struct")
	counts := blockCount.FindAllStringSubmatch(table, -1)
	for i, m := range blockSpan.FindAllStringSubmatch(table, len(counts)) {
		columns, _ := strconv.ParseUint(m[3], 0, 32) // the tool has written it
		blocks = append(blocks, fmt.Sprintf("%s:%s.%d,%s.%d %s\n", name, m[1], columns&0xffff, m[2], columns>>16, counts[i][1]))
	}
	return counting.ReplaceAllString(source, fmt.Sprintf("treadlabMark(%d+${1})", first)), blocks
}
