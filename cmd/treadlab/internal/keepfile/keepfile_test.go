package keepfile

import (
	"os"
	"testing"
)

func TestEachEarlierFileGetsTheNextNumber(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, c := range []struct{ text, kept string }{{"one", ""}, {"one", ""}, {"two", "a-1.png"}, {"three", "a-2.png"}} {
		if kept, err := Write("a.png", []byte(c.text)); err != nil || kept != c.kept {
			t.Errorf("writing %s kept %q, want %q: %v", c.text, kept, c.kept, err)
		}
	}
	file, kept, err := Create("a.png")
	if err != nil || kept != "a-3.png" || file.Close() != nil {
		t.Errorf("Create kept %q: %v", kept, err)
	}
	for path, want := range map[string]string{"a.png": "", "a-1.png": "one", "a-2.png": "two", "a-3.png": "three"} {
		if got, err := os.ReadFile(path); err != nil || string(got) != want {
			t.Errorf("%s holds %q, want %q: %v", path, got, want, err)
		}
	}
}

func TestAFolderIsNotSetAside(t *testing.T) {
	if kept, err := Write(t.TempDir(), nil); err == nil || kept != "" {
		t.Errorf("it kept %q, with the error %v", kept, err)
	}
}
