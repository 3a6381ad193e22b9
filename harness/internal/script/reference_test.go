package script

import (
	"strings"
	"testing"
)

func TestReferenceBeyondLeavesOutWhatTheBaseHas(t *testing.T) {
	t.Parallel()
	type box struct{}
	api := func(keys Fields, more ...Method[*box]) *API {
		options := Record("Options", "Some options.", append(Fields{Opt("wait", Duration, "")}, keys...)...)
		return NewAPI(Methods(ClassOf[*box]("Box", "A box."), []Method[*box]{{Name: "open", Params: Fields{Opt("options", options, "")}}}, more))
	}
	text := api(Counts("w", "h"), Method[*box]{Name: "shut", Params: Fields{Req("after", Duration, "")}}).ReferenceBeyond(api(nil), "base.md")
	for part, want := range map[string]bool{
		"### `box:shut(after)`":        true,
		"[Duration](base.md#duration)": true,
		"(base.md#options)":            true,
		"- `w`, `h`: integer.\n":       true,
		"box:open":                     false,
		"### Duration":                 false,
		"`wait?`":                      false,
	} {
		if strings.Contains(text, part) != want {
			t.Errorf("has %q: want %v in:\n%s", part, want, text)
		}
	}
}
