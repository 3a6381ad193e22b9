package sim

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/treadlab/treadlab/game/internal/field"
)

// sample reads a file that belongs to a version of the saved world. With -update it makes
// one that is missing, but it never replaces one.
func sample(t *testing.T, version byte, ext string, create func() []byte) []byte {
	t.Helper()
	path := fmt.Sprintf("testdata/v%d.%s", version, ext)
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) && *update {
		data = create()
		err = os.WriteFile(path, data, 0o644)
	}
	if err != nil {
		t.Fatalf("%v; after raising saveVersion, run go test ./game/internal/sim -update", err)
	}
	return data
}

var kindNames = map[field.Kind]string{
	field.KindGrid: "grid", field.KindInt: "int", field.KindMilli: "milli", field.KindEnum: "enum",
	field.KindBool: "bool", field.KindBits: "bits", field.KindText: "text",
}

// appendShape adds a line for each field below n, in the order of saving. It
// leaves out the rules, which are saved by name.
func appendShape(lines []string, path string, n *field.Node) []string {
	switch {
	case path == "world.settings.rules":
	case n.Kind == field.KindGroup:
		for _, child := range n.Children {
			lines = appendShape(lines, path+"."+child.Name, child)
		}
	case n.Kind == field.KindList:
		for _, item := range n.Children {
			lines = appendShape(lines, path+"[]", item)
		}
	default:
		if line := path + " " + kindNames[n.Kind]; !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	return lines
}

// appendEnums adds the number of each value of each enum. A new value at the end
// of one changes nothing that is stored, so these lines may grow.
func appendEnums(lines []string, path string, n *field.Node) []string {
	for i, name := range n.Names {
		if line := fmt.Sprintf("%s %d is %s", path, i, name); !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	for _, child := range n.Children {
		lines = appendEnums(lines, strings.TrimSuffix(path+"."+child.Name, "."), child)
	}
	return lines
}

func TestTheSavedShapeChangesOnlyWithItsVersion(t *testing.T) {
	checkShape(t, 1)
	checkShape(t, saveVersion, inSkirmish)
}

func checkShape(t *testing.T, version byte, changes ...func(*Settings)) {
	const advice = "Raise saveVersion, and keep older replays playing as docs/tanks/replays.md says."
	w, err := Load(sample(t, version, "world", func() []byte { return busyWorld(t, changes...).Save() }))
	if err != nil {
		t.Fatalf("a world of version %d no longer loads: %v. %s", version, err, advice)
	}
	world, order := w.Describe(), field.Describe(new(Order))
	fields := appendShape(appendShape(nil, "world", world), "order", order)
	enums := appendEnums(appendEnums(nil, "world", world), "order", order)
	stored := sample(t, version, "shape", func() []byte {
		return []byte(strings.Join(fields, "\n") + "\n\n" + strings.Join(enums, "\n") + "\n")
	})
	storedFields, storedEnums, _ := strings.Cut(strings.TrimSpace(string(stored)), "\n\n")
	was, now := append(strings.Split(storedFields, "\n"), "the end"), append(slices.Clone(fields), "the end")
	for i := range min(len(was), len(now)) {
		if was[i] != now[i] {
			t.Fatalf("version %d has %q where this build saves %q. %s", version, was[i], now[i], advice)
		}
	}
	for _, line := range strings.Split(storedEnums, "\n") {
		if !slices.Contains(enums, line) {
			t.Errorf("in version %d, %s, and no longer in this build. %s", version, line, advice)
		}
	}
}
