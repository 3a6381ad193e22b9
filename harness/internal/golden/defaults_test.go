package golden

import (
	"fmt"
	"strings"
	"testing"
)

func TestATraceNamesTheDefaultsThatChanged(t *testing.T) {
	road, armor := ChangedDefault{"speed_road", "4.5", "4"}, ChangedDefault{"tank_armor", "90", "100"}
	var many []ChangedDefault
	for i := range defaultsShown + 2 {
		many = append(many, ChangedDefault{fmt.Sprint("rule", i), "2", "1"})
	}
	type list = []ChangedDefault
	for _, c := range []struct {
		was, now list
		want     string
	}{
		{nil, list{road}, "; the defaults changed: speed_road was 4 and is now 4.5"},
		{list{road}, nil, "; the defaults changed: speed_road was 4.5 and is now 4"},
		{list{road, armor}, list{{"speed_road", "5", "4"}, armor}, "; the defaults changed: speed_road was 4.5 and is now 5"},
		{list{road}, list{road}, "in the world's hash alone"},
		{nil, many, "rule9 was 1 and is now 2, and 2 more"},
	} {
		text := string(Trace{{Tick: 20, Hash: 1, Defaults: c.was}}.Text())
		saved := asPeopleSaveIt(t, text)
		saved["upper case"] = strings.ToUpper(text)
		for how, data := range saved {
			was, err := parseTrace("f", []byte(data))
			must(t, err)
			if d := Diverge(was, Trace{{Tick: 20, Hash: 2, Defaults: c.now}}); d == nil || !strings.HasSuffix(d.Message, c.want) {
				t.Errorf("%s: got %+v, want %q", how, d, c.want)
			}
			// A test that sets the rule itself has the same hashes under any default.
			if d := Diverge(was, Trace{{Tick: 20, Hash: 1, Defaults: c.now}}); d != nil {
				t.Errorf("%s: equal hashes differ: %+v", how, d)
			}
		}
	}
}
