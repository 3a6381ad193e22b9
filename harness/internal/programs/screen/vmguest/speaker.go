package vmguest

import (
	"time"

	"github.com/cespare/xxhash/v2"
)

// sampleBytes is one sample for each of two channels.
const sampleBytes = 8

// A Sound is what one audio player has played without a pause.
type Sound struct {
	Start, Length time.Duration
	Volume        float64
	// Hash is of its samples, before the volume.
	Hash *xxhash.Digest

	bytes int64
}

// A soundReport is the next samples of one audio player.
type soundReport struct {
	Player  int64
	Rate    int
	Volume  float64
	Samples []byte
	Ended   bool
}

type speaker struct {
	// Sounds are in the order of their starts.
	Sounds  []*Sound
	playing map[int64]*Sound
}

func (s *speaker) record(r *soundReport, now time.Duration) {
	if len(r.Samples) > 0 {
		sound := s.playing[r.Player]
		if sound == nil {
			sound = &Sound{Start: now, Volume: r.Volume, Hash: xxhash.New()}
			s.Sounds, s.playing[r.Player] = append(s.Sounds, sound), sound
		}
		_, _ = sound.Hash.Write(r.Samples) // it never fails
		sound.bytes += int64(len(r.Samples))
		sound.Length = time.Duration(sound.bytes/sampleBytes) * time.Second / time.Duration(r.Rate)
	}
	if r.Ended {
		delete(s.playing, r.Player)
	}
}
