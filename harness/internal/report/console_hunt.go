package report

import (
	"fmt"
	"io"
	"time"

	"github.com/treadlab/treadlab/harness/internal/result"
)

// huntProgress is how far a hunt has got.
type huntProgress struct {
	elapsed, given time.Duration
	causes         int
}

// NewHuntConsole reports on out a hunt that has been given some time.
func NewHuntConsole(out io.Writer, given time.Duration) *Console {
	c := NewConsole(out, 0, true)
	c.hunt = &huntProgress{given: given}
	return c
}

// Hunted counts a run of a hunt.
func (c *Console) Hunted(t *result.Test, elapsed time.Duration, causes int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.counts.Add(t)
	c.hunt.elapsed, c.hunt.causes = min(elapsed, c.hunt.given), causes
	c.progress()
}

// Found tells of the first failure of a cause.
func (c *Console) Found(t *result.Test) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.print(c.colors.paint(red, "FAIL") + "  " + titleOf(t, true) + "  " + c.colors.paint(faint, "("+result.OneLine(t.Cause)+")") + "\n")
}

func (h *huntProgress) text(counts result.Summary) string {
	text := fmt.Sprintf("%v of %v, %s, %v of play", h.elapsed.Round(time.Second), h.given,
		result.Count(counts.Passed+counts.Failed+counts.Skipped, "run"), (counts.VirtualSeconds + counts.RealSeconds).Duration().Round(time.Second))
	if counts.Failed > 0 {
		text += fmt.Sprintf(", %d failing, with %s", counts.Failed, result.Count(h.causes, "cause"))
	}
	return text
}
