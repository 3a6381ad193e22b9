package vmguest

import (
	"slices"
	"time"

	"github.com/cespare/xxhash/v2"
)

// frameBytes is one sample for each of two channels.
const frameBytes = 8

// A Sound is what one audio player has played without a pause.
type Sound struct {
	Start, Length time.Duration
	Volume        float64
	// Hash is of its samples, before the volume.
	Hash *xxhash.Digest

	player int64
	bytes  int64
}

// A speaker reads the game's audio players at the speed of its ticks. Unread, they would stand still.
type speaker struct {
	// Sounds are in the order of their starts.
	Sounds  []*Sound
	rate    int
	playing []*Sound
	reading []*Sound // those that the game has been asked for
	owed    int      // the part of a sample that the ticks so far have left over, times the ticks in a second
}

func (s *speaker) control(m *guestMessage, now time.Duration) {
	s.rate = m.AudioSampleRate
	for _, c := range m.AudioControls {
		switch i := slices.IndexFunc(s.playing, func(sound *Sound) bool { return sound.player == c.ID }); {
		case i >= 0 && (c.Closed || !c.Playing):
			s.playing = slices.Delete(s.playing, i, i+1)
		case i < 0 && c.Playing:
			sound := &Sound{Start: now, Volume: c.Volume, Hash: xxhash.New(), player: c.ID}
			s.Sounds, s.playing = append(s.Sounds, sound), append(s.playing, sound)
		}
	}
}

func (s *speaker) play(tps int, ask func(hostMessage)) {
	samples := (s.rate + s.owed) / tps
	s.owed = (s.rate + s.owed) % tps
	for _, sound := range s.playing {
		s.reading = append(s.reading, sound)
		ask(hostMessage{Kind: readAudio, AudioPlayerID: sound.player, AudioMaxLenInBytes: samples * frameBytes})
	}
}

func (s *speaker) record(m *guestMessage) {
	sound := s.reading[0]
	s.reading = s.reading[1:]
	_, _ = sound.Hash.Write(m.AudioPCM) // it never fails
	sound.bytes += int64(len(m.AudioPCM))
	sound.Length = time.Duration(sound.bytes/frameBytes) * time.Second / time.Duration(max(s.rate, 1))
	if m.AudioEOF {
		s.playing = slices.DeleteFunc(s.playing, func(other *Sound) bool { return other == sound })
	}
}
