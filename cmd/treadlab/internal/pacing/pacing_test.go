package pacing

import (
	"image"
	"slices"
	"testing"
	"time"
)

func TestAStillScreenIsDrawnSeldomUntilAnInput(t *testing.T) {
	var limiter Limiter
	var drawnAt []int64
	for ms := range int64(120) {
		if ms == 70 {
			limiter.Wake()
		}
		_, changed := limiter.Frame(time.UnixMilli(ms), func() *image.RGBA {
			drawnAt = append(drawnAt, ms)
			return image.NewRGBA(image.Rect(0, 0, 1, 1))
		})
		if changed != (ms == 0) {
			t.Errorf("at %d ms, changed is %v", ms, changed)
		}
	}
	if !slices.Equal(drawnAt, []int64{0, 12, 62, 74}) {
		t.Error(drawnAt)
	}
}

func TestAStallIsOneShortStep(t *testing.T) {
	var clock Clock
	got := []time.Duration{clock.Step(time.UnixMilli(5)), clock.Step(time.UnixMilli(21)), clock.Step(time.UnixMilli(9000))}
	if !slices.Equal(got, []time.Duration{0, 16 * time.Millisecond, longestStep}) {
		t.Error(got)
	}
}
