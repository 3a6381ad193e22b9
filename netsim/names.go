package netsim

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// choose finds text among names, whatever its letter case. Its error names
// the nearest one, if any is near, and lists them all.
func choose(kind, text string, names []string) (int, error) {
	wanted := strings.ToLower(strings.TrimSpace(text))
	if i := slices.Index(names, wanted); i >= 0 {
		return i, nil
	}
	hint, nearest := "", 3
	for _, name := range names {
		if len(wanted) > len(name)+nearest {
			continue
		}
		if d := levenshtein.ComputeDistance(wanted, name); d < nearest && d < len(name) {
			hint, nearest = fmt.Sprintf(" did you mean %q?", name), d
		}
	}
	if hint != "" {
		return 0, fmt.Errorf("unknown %s %s:%s The choices are %s", kind, quote(text), hint, strings.Join(names, ", "))
	}
	return 0, fmt.Errorf("unknown %s %s: the choices are %s", kind, quote(text), strings.Join(names, ", "))
}
