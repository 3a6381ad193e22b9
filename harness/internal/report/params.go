package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/treadlab/treadlab/harness/internal/result"
	"github.com/treadlab/treadlab/internal/suggest"
)

func paramCell(value string) result.CSVCell {
	if _, ok := result.ParamNumber(value); ok {
		return result.CSVCell(strings.TrimPrefix(value, "+"))
	}
	return result.TextCell(value)
}

// unreadParams warns of each that changed nothing, which is most often a slip in its name.
func (r *Report) unreadParams(all *histories) (warnings []string) {
	if len(all.list) == 0 || r.Run.Shard.Count > 1 || r.Run.CutShort() != "" {
		return nil
	}
	var read []string
	for _, h := range all.list {
		read = append(read, h.paramsRead...)
	}
	read = slices.Compact(slices.Sorted(slices.Values(read)))
	for _, name := range r.Run.Selection.ParamNames() {
		if !slices.Contains(read, name) {
			warning := fmt.Sprintf("no test read --param %s with lab:param, so it changed nothing", name)
			if len(read) > 0 {
				warning += suggest.Hint(name, read)
			}
			warnings = append(warnings, warning)
		}
	}
	return warnings
}
