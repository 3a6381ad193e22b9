package usertext

import (
	"errors"
	"io"
	"strings"
	"testing"
)

func TestAByteOrderMarkSaysTheEncoding(t *testing.T) {
	for saved, want := range map[string]string{"é": "é", "\xef\xbb\xbfé": "é", "\xff\xfe\xe9\x00": "é", "\xfe\xff\x00\xe9": "é", "\xe9": "\xe9"} {
		whole, err := Decode([]byte(saved))
		read, readErr := io.ReadAll(NewReader(strings.NewReader(saved)))
		if err := errors.Join(err, readErr); err != nil || string(whole) != want || string(read) != want {
			t.Errorf("%q gives %q and %q, want %q: %v", saved, whole, read, want, err)
		}
	}
}
