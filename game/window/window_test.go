//go:build linux && !nowindow

package window

import (
	"errors"
	"testing"
)

func TestRunWithoutADisplay(t *testing.T) {
	t.Setenv("DISPLAY", "")
	if err := Run(t.Context(), "treadlab", nil); !errors.Is(err, ErrNoDisplay) {
		t.Errorf("got %v, want ErrNoDisplay", err)
	}
}
