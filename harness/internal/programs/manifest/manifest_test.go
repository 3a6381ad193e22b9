package manifest

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"
)

func find(t *testing.T, text string) (*Manifest, error) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile(Name, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return Find(filepath.Join("scripts", "lua", "a.lua"))
}

func TestAFileIsReadHoweverItWasSaved(t *testing.T) {
	const clean = "[programs.server]\ngo = \"./cmd/server\"\nfiles = [\"assets\"]\n"
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for _, text := range []string{clean, "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n\r\n"), wide, strings.Replace(clean, "go =", "Go =", 1)} {
		m, err := find(t, text)
		if err != nil {
			t.Fatalf("%q: %v", text, err)
		}
		if p, err := m.Program("server"); err != nil || p.Go != "./cmd/server" || !slices.Equal(p.Files, []string{"assets"}) || p.Where != Name+":1" {
			t.Errorf("%q: %+v, %v", text, p, err)
		}
	}
}

func TestAMistakeIsNamedWithItsLine(t *testing.T) {
	for text, want := range map[string]string{
		"[programs.a]\ngo = '.'\nfils = []":            `:3: a program has no key "fils"; did you mean files`,
		"[program.a]\ngo = '.'":                        `:1: there is no key "program"; did you mean programs`,
		"go = '.'":                                     `:1: the key "go" belongs under`,
		"[programs.a]\ngo = '.'\nargs = []":            `:3: a program has no key "args"; a script gives that`,
		"[programs.a]\ncommand = 'love'":               `:2: command must be a list of strings`,
		"[programs.a]\nbrowser = true\ngo = '.'":       `:1: the program "a" is a browser`,
		"\n[programs.a]\ngo = '.'\ncommand = ['x']":    `:2: the program "a" needs one of go`,
		"[programs.a]\ngo = ./cmd":                     `go takes a string, such as "./cmd/server"`,
		"[programs.a]\ngo = '.'\ncrash = '('":          `:3: error parsing regexp`,
		"[programs.a]\ngo = '-toolexec=x'":             `needs one main package`,
		"[programs.a]\ngo = '.'\nfiles = ['../x']":     `not within this file's folder`,
		"[programs.'../a']\ngo = '.'":                  `needs a name of`,
		"\ndate = '1/2/2026'":                          `:2: "1/2/2026" is no date`,
		"date = 1999-01-01":                            `is no date from the year 2020`,
		"[programs.a]\ngo = '.'\ndate = 2027-01-01":    `:3: the key "date" belongs at the top`,
		"[programs.a]\ncommand = ['x']\ntraced = true": `:1: the program "a" has traced, which is for a go program`,
		"[programs.a]\ngo = '.'\ntraced = 'yes'":       `:3: traced must be true or false`,
		"version = 2\nnew = 1":                         `version 2 is newer`,
		strings.Repeat("#", maxBytes+1):                `limit`,
	} {
		if _, err := find(t, text); err == nil || !strings.Contains(err.Error(), want) || !strings.HasPrefix(err.Error(), Name) {
			t.Errorf("%.60q gives %v, and not %q", text, err, want)
		}
	}
}

func TestADateIsReadWithOrWithoutQuotes(t *testing.T) {
	for text, want := range map[string]string{
		"": "2026-01-01T00:00:00Z", "date = 2027-03-04": "2027-03-04T00:00:00Z", "date = '2027-03-04'": "2027-03-04T00:00:00Z",
		"date = 2027-03-04 05:06:07": "2027-03-04T05:06:07Z", "date = 2027-03-04T05:06:07+01:00": "2027-03-04T04:06:07Z",
	} {
		if m, err := find(t, text+"\nprograms.a.go = '.'"); err != nil || m.Programs["a"].Date.UTC().Format(time.RFC3339) != want {
			t.Errorf("%q: %+v, %v", text, m, err)
		}
	}
}
