package promises

import (
	"testing"

	"github.com/treadlab/treadlab/game/internal/wire"
)

func TestAnOrderThatCameEarlyAndAgainCountsOnce(t *testing.T) {
	var p path
	for i, c := range []struct{ number, orders int }{{1, 0}, {0, 2}, {1, 2}, {0, 2}, {2, 3}} {
		if p.takeIn(0, uint16(c.number), wire.Order); len(p.orders) != c.orders {
			t.Errorf("after arrival %d it waits for %d receipts, not %d", i, len(p.orders), c.orders)
		}
	}
}
