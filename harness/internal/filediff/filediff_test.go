package filediff

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/treadlab/treadlab/internal/wholefile"
)

var words = Kind{Name: "words", Ext: ".words", Sides: []string{"-host", "-peer"}, Compare: func(a, b string, _ Options) (Result, error) {
	x, errA := os.ReadFile(a)
	y, errB := os.ReadFile(b)
	return Result{Equal: bytes.Equal(x, y), Message: fmt.Sprintf("%s became %s", x, y)}, errors.Join(errA, errB)
}}

func TestFoldersAreComparedFileByFile(t *testing.T) {
	t.Chdir(t.TempDir())
	for path, text := range map[string]string{
		"a/same.words": "one", "b/same.words": "one", "a/deep/other.words": "two", "b/deep/other.words": "three",
		"a/alone.words": "four", "a/desync-host.words": "five", "b/desync-peer.words": "six",
	} {
		if err := wholefile.Write(path, []byte(text)); err != nil {
			t.Fatal(err)
		}
	}
	if r, err := (Kinds{words}).Compare(t.Context(), "a", "a", Options{}); err != nil || !r.Equal {
		t.Errorf("a folder differs from itself: %+v: %v", r, err)
	}
	r, err := Kinds{words}.Compare(t.Context(), "a", "b", Options{})
	var out strings.Builder
	r.WriteText(&out)
	for part, want := range map[string]bool{"two became three": true, "alone.words": true, "five became six": true, "same.words": false} {
		if err != nil || r.Equal || strings.Contains(out.String(), part) != want {
			t.Errorf("%q should be there: %v. The error is %v, and the text:\n%s", part, want, err, &out)
		}
	}
	if _, err := (Kinds{words}).Compare(t.Context(), "a", "b/same.words", Options{}); err == nil {
		t.Error("a folder was compared with a file")
	}
}
