package vmguest

import (
	"testing"
	"time"
)

func TestADisplayKeepsItsOwnBeatAndDropsAFewFrames(t *testing.T) {
	firsts := map[time.Duration]bool{}
	for seed := range byte(10) {
		d := newDisplay(50, [32]byte{seed})
		now, dropped := d.next(0), 0
		firsts[now] = true
		for range 12_000 {
			switch next := d.next(now + time.Duration(seed)*time.Millisecond); next - now {
			case 40 * time.Millisecond:
				dropped++
				fallthrough
			case 20 * time.Millisecond:
				now = next
			default:
				t.Fatalf("a refresh at %v follows one at %v", next, now)
			}
		}
		if dropped < 75 || dropped > 125 {
			t.Errorf("seed %d drops %d frames, and should drop about 100", seed, dropped)
		}
	}
	if len(firsts) != 10 {
		t.Errorf("some displays are in step: %v", firsts)
	}
}
