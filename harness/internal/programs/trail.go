package programs

import (
	"bytes"

	"github.com/treadlab/treadlab/harness/internal/programs/transcript"
)

// A trailer is a player that puts each line of its output in the lab's trail.
type trailer struct {
	*player
	seen transcript.Offset
}

// Output implements driver.Owner.
func (t *trailer) Output(text []byte) {
	t.player.Output(text)
	t.catchUp()
}

// Ended implements driver.Owner. It may end a line.
func (t *trailer) Ended(code int, cause error) {
	t.player.Ended(code, cause)
	t.catchUp()
}

func (t *trailer) catchUp() {
	var err error
	t.seen, err = t.output.Scan(t.seen, func(line []byte) bool {
		t.Printed(bytes.TrimSuffix(line, []byte("\n")))
		return true
	})
	if err != nil {
		t.Warn(err.Error())
	}
}
