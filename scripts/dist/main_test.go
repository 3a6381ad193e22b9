package main

import (
	"bytes"
	"fmt"
	"runtime"
	"strings"
	"testing"
)

func TestAVersionCannotHoldAFlagOrAPath(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, version := range []string{"", "1 -X main.other=2", "../1"} {
		if err := release(version); !strings.Contains(fmt.Sprint(err), "is not one such as") {
			t.Errorf("%q gives %v", version, err)
		}
	}
}

func TestEachModuleOfTheProgramHasItsLicenceInTheNotices(t *testing.T) {
	t.Chdir("../..")
	text, err := target{os: runtime.GOOS, arch: runtime.GOARCH}.notices()
	for _, want := range []string{"==== Go: LICENSE", "==== github.com/yuin/gopher-lua: LICENSE", "freetype: licenses/ftl.txt"} {
		if !bytes.Contains(text, []byte(want)) {
			t.Errorf("there is no %q: %v", want, err)
		}
	}
	if _, err := licencesOf("bare", t.TempDir()); err == nil {
		t.Error("a module with no licence passes")
	}
}
