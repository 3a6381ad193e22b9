//go:build linux && !nowindow

package renderer

import (
	"strings"
	"testing"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/treadlab/treadlab/harness/internal/programs/screen/keyboard"
	"github.com/treadlab/treadlab/harness/internal/programs/screen/xdisplay"
)

func TestEveryKeyHasEbitenginesNumberAndAnXSymbol(t *testing.T) {
	for number, name := range keyboard.Keys {
		if _, known := xdisplay.KeyNamed(name); !known || !strings.EqualFold(ebiten.Key(number).String(), name) {
			t.Errorf("%s is %v to Ebitengine, and X knows it: %v", name, ebiten.Key(number), known)
		}
	}
}
