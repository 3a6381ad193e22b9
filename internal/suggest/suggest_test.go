package suggest

import (
	"strings"
	"testing"
)

func TestHint(t *testing.T) {
	for word, want := range map[string]string{
		"wiat": "; did you mean wait?", "WAIT_UNTL": "; did you mean wait_until?", "part": "; did you mean partition?",
		"until": "; did you mean wait_until?", "q": "; the choices are w, wait, wait_until, partition",
		strings.Repeat("x", 1<<20): "; the choices are w, wait, wait_until, partition",
	} {
		if got := Hint(word, []string{"w", "wait", "wait_until", "partition"}); got != want {
			t.Errorf("%.20s: got %q, want %q", word, got, want)
		}
	}
}
