package calls

import (
	"time"

	"github.com/treadlab/treadlab/harness/internal/result"
	"github.com/treadlab/treadlab/harness/internal/rig"
	"github.com/treadlab/treadlab/harness/internal/script"
)

// A Sound is something that a peer has played. Start is in the test's time.
type Sound struct {
	Start, Length time.Duration
	Volume        float64
	// More has the fields of soundType that only its game has.
	More script.Table
}

var soundType = script.Record("Sound", "A tank's cue, or what one audio player of a program has played without a pause.",
	req("start", script.Number, "In seconds of the test."), req("length", script.Number, "In seconds, so far."),
	req("volume", script.Number, "At its start."),
	opt("hash", script.String, "A program's: of its samples so far, before the volume."),
	opt("name", script.String, "A tank's, as are the rest: the cue, such as gun, hit, warning or engine."),
	opt("tick", script.Integer, "That of the event or view that caused it."),
	opt("pan", script.Number, "At its start, from -1, the left, to 1."),
	opt("loop", script.Bool, "Whether it plays until it is stopped."), opt("playing", script.Bool, "Whether it has yet to end."),
)

var soundsCall = script.Method[*rig.Peer]{
	Name: "sounds", Returns: returns(script.ListOf(soundType), ""),
	Doc: "What it has played, in the order of the starts. A tank lists the cues of this process, the latest 5,000 at least. An Ebitengine game lists those of all its processes.",
	Do: func(p *rig.Peer, c *script.Call) (any, error) {
		sounds, err := sessionOf(c).game.Sounds(p)
		return script.Each(sounds, func(s Sound) script.Table {
			return append(script.Table{"start", float64(result.SecondsOf(s.Start)), "length", float64(result.SecondsOf(s.Length)), "volume", s.Volume}, s.More...)
		}), err
	},
}
