package xdisplay

import (
	"errors"
	"image"
	"io"
	"os"
	"testing"
	"time"
)

func TestKeysHaveTheSymbolsOfX(t *testing.T) {
	for name, want := range map[string]Key{"a": 0x61, "digit7": 0x37, "numpad7": 0xffb7, "f12": 0xffc9, "arrowleft": 0xff51, "f25": 0} {
		if got, ok := KeyNamed(name); got != want || ok != (want != 0) {
			t.Errorf("%s is %#x, want %#x", name, got, want)
		}
	}
	for r, want := range map[rune]Key{'\n': 0xff0d, 'é': 0xe9, '戦': 0x1006226} {
		if got := keyOfRune(r); got != want {
			t.Errorf("%q is %#x, want %#x", r, got, want)
		}
	}
}

func TestADisplayAnswersUntilItIsClosed(t *testing.T) {
	if err := CheckInstalled(); err != nil {
		t.Skip(err)
	}
	s, err := Start(t.Context(), Config{Size: image.Pt(64, 48)})
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	socket, err := s.Dial()
	if err != nil {
		t.Fatal(err)
	}
	defer socket.Close() //nolint:errcheck // it is only read
	s.Close()
	if err := socket.SetDeadline(time.Now().Add(time.Minute)); err != nil {
		t.Fatal(err)
	}
	if _, err := io.ReadAll(socket); errors.Is(err, os.ErrDeadlineExceeded) {
		t.Error("the display is still there")
	}
}
