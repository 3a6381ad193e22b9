package hud

import (
	"testing"
	"time"
)

func TestAHeldKeyScrollsAsFarHoweverTheTimeIsDivided(t *testing.T) {
	for zoom := range zooms {
		after := func(step time.Duration) look {
			s := &Screen{zoom: zoom, held: [len(scrollKeys)]bool{true}}
			for range 420 * time.Millisecond / step {
				s.Advance(step)
			}
			return s.look
		}
		if whole, divided := after(420*time.Millisecond), after(7*time.Millisecond); whole != divided || whole.moved.Y >= 0 {
			t.Errorf("at zoom %d the camera is at %+v, or at %+v", zoom, whole, divided)
		}
	}
}
