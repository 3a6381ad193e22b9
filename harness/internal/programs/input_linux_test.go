package programs_test

import (
	"testing"

	"github.com/treadlab/treadlab/harness/internal/labtest"
)

func TestEveryEngineTakesInputAlike(t *testing.T) {
	t.Parallel()
	for name, command := range map[string]string{"love": "love", "godot": "godot3", "chromium": "chromium"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if name != "love" {
				labtest.Stress(t)
			}
			labtest.Need(t, "Xvfb")
			labtest.Need(t, command)
			labtest.NeedNamespaces(t)
			labtest.Testdata(t, "input").Run("input.lua", labtest.Options{Grep: []string{name}, NoSteps: true}).Passes()
		})
	}
}
