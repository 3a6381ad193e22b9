package identity

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/treadlab/treadlab/game"
)

const samplePath = "testdata/v1.id"

func textOf(t testing.TB, path string) string {
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func fileOf(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "мой ключ.id")
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

// expectKept checks that path is private, alone in its folder, and holds who.
func expectKept(t *testing.T, path string, who game.Identity) {
	t.Helper()
	if again, err := Load(path); err != nil || again != who || who.Key == (game.Identity{}).Key {
		t.Errorf("loaded %v, and then %v, %v", who, again, err)
	}
	if info, _ := os.Stat(path); runtime.GOOS != "windows" && info.Mode() != 0o600 {
		t.Errorf("the mode is %v", info.Mode())
	}
	if entries, _ := os.ReadDir(filepath.Dir(path)); len(entries) != 1 {
		t.Errorf("the folder holds %v", entries)
	}
}

func TestTheSampleOpensHoweverItIsSaved(t *testing.T) {
	want, sample := game.Identity{ID: 0xc0ffee000000a1}, textOf(t, samplePath)
	for i := range want.Key {
		want.Key[i] = byte(i)
	}
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(sample)
	for _, text := range []string{
		sample, "\ufeff" + sample, wide, strings.ToUpper(sample), strings.TrimSpace(sample),
		strings.ReplaceAll(sample, "\n", "\r\n"), strings.ReplaceAll(sample, "\n", "\r"), "\n" + strings.ReplaceAll(sample, "\n", " \n\n\t"),
	} {
		path := fileOf(t, text)
		if got, err := Load(path); err != nil || got != want || textOf(t, path) != text {
			t.Errorf("%q: got %v, %v, and the file is %q", text, got, err, textOf(t, path))
		}
	}
}

func TestProcessesThatMakeOneFileAtOnceAgree(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "me.id")
	var all [4]game.Identity
	var loading sync.WaitGroup
	for i := range all {
		loading.Go(func() {
			var err error
			if all[i], err = Load(path); err != nil {
				t.Error(err)
			}
		})
	}
	loading.Wait()
	for _, who := range all {
		expectKept(t, path, who)
	}
}

func TestAnIDAloneGetsAKey(t *testing.T) {
	path := fileOf(t, "\ufeff00000000000000AB\r\n\r\n")
	who, err := Load(path)
	if err != nil || who.ID != 0xab || !strings.HasPrefix(textOf(t, path), "00000000000000ab\ntreadlab-key-v1 ") {
		t.Errorf("got %v, %v, and the file is %q", who, err, textOf(t, path))
	}
	expectKept(t, path, who)
}

func TestADamagedFileIsRefusedAndLeftAlone(t *testing.T) {
	sample := textOf(t, samplePath)
	for text, want := range map[string]string{
		"":                                     ":1: it is empty",
		"a1\n":                                 ":1: the id must be 16 hex digits",
		"\n0000000000000000\n":                 ":2: the id must be",
		sample[17:]:                            ":1: the id must be",
		sample[:25]:                            ":2: the line after the id must be",
		sample[:len(sample)-3]:                 ":2: the key must be 64 hex digits",
		sample + sample:                        ":3: nothing may follow the key",
		sample + strings.Repeat("\n", 4096):    ":1: an identity file has at most 4 KiB",
		strings.Replace(sample, "v1", "v2", 1): ":2: version 2 of the identity format is newer",
	} {
		path := fileOf(t, text)
		_, err := Load(path)
		if err == nil || !strings.Contains(err.Error(), path+want) || strings.Contains(err.Error(), "0a0b0c") {
			t.Errorf("%.90q: got %v, want %q and no key", text, err, want)
		}
		if textOf(t, path) != text {
			t.Errorf("%.90q was overwritten", text)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(textOf(f, samplePath)))
	f.Add([]byte("\ufeff00000000000000AB\r\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		who, _, err := parse(data)
		if err != nil {
			return
		}
		if again, hasKey, err := parse([]byte(format(who))); err != nil || !hasKey || again != who {
			t.Errorf("%v came back as %v, %v", who, again, err)
		}
	})
}
