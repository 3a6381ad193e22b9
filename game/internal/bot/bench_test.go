package bot_test

import (
	"testing"

	"github.com/treadlab/treadlab/game/internal/field"
	"github.com/treadlab/treadlab/game/internal/sim"
)

// playTicks runs whole matches of 16 bots, one tick for each turn of the loop.
func playTicks(b *testing.B, after func(*match)) {
	b.ReportAllocs()
	m := newMatch(settings(1, nil))
	for b.Loop() {
		if m.Outcome().Over {
			m = newMatch(settings(m.Settings().Seed+1, nil))
		}
		m.step()
		after(m)
	}
}

func BenchmarkTick(b *testing.B) { playTicks(b, func(*match) {}) }

// The hash is measured with its tick, since what it costs depends on what changed.
func BenchmarkTickAndHash(b *testing.B) { playTicks(b, func(m *match) { m.Hash() }) }

// A host saves every tick as well.
func BenchmarkTickHashAndSave(b *testing.B) {
	var ring [10 * second][]byte
	playTicks(b, func(m *match) {
		m.Hash()
		slot := &ring[int(m.Tick())%len(ring)]
		*slot = m.AppendSave((*slot)[:0])
	})
}

func midMatch() *match {
	m := newMatch(settings(1, nil))
	for range 300 * second {
		m.step()
	}
	return m
}

func BenchmarkView(b *testing.B) {
	m, seat := midMatch(), sim.Seat(0)
	for b.Loop() {
		seat = (seat + 1) % sim.MaxSeats
		m.View(seat, &m.view)
	}
}

func BenchmarkAudit(b *testing.B) {
	m := midMatch()
	m.View(0, &m.view)
	for b.Loop() {
		if err := m.Audit(&m.view); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkWriteView(b *testing.B) {
	m := midMatch()
	m.View(0, &m.view)
	var w field.Walker
	var buf []byte
	for b.Loop() {
		buf = w.Append(buf[:0], &m.view)
	}
}

func BenchmarkNewWorld(b *testing.B) {
	for b.Loop() {
		sim.NewWorld(settings(1, nil))
	}
}

func BenchmarkNewMap(b *testing.B) {
	for s := settings(1, nil); b.Loop(); s.Seed++ {
		sim.NewMap(&s)
	}
}

func BenchmarkSaveAndLoad(b *testing.B) {
	m := midMatch()
	for b.Loop() {
		if _, err := sim.Load(m.Save()); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(len(m.Save())), "bytes")
}
