package netsim

import (
	"fmt"
	"slices"
	"strings"

	"github.com/treadlab/treadlab/internal/suggest"
)

// choose finds text among names, whatever its letter case. Its error names
// the nearest one, if any is near, and lists them all.
func choose(kind, text string, names []string) (int, error) {
	wanted := strings.ToLower(strings.TrimSpace(text))
	if i := slices.Index(names, wanted); i >= 0 {
		return i, nil
	}
	if nearest := suggest.Nearest(wanted, names); nearest != "" {
		return 0, fmt.Errorf("unknown %s %s: did you mean %q? The choices are %s", kind, quote(text), nearest, strings.Join(names, ", "))
	}
	return 0, fmt.Errorf("unknown %s %s: the choices are %s", kind, quote(text), strings.Join(names, ", "))
}
