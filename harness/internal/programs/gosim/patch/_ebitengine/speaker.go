// This file is added to Ebitengine's audio/internal/vmaudio. It is a sound card, which
// reads each player at its true speed, whatever the game's loop is doing.

package vmaudio

import (
	"slices"
	"sync"
	"time"

	"github.com/hajimehoshi/ebiten/v2/internal/vmguest"
)

const (
	// simSampleBytes is one sample for each of two channels.
	simSampleBytes = 8
	// simMostBehind bounds what is made up after a freeze.
	simMostBehind = 20 * time.Millisecond
)

var (
	simDue     = make(chan struct{}, 1)
	simLock    sync.Mutex
	simPlayers []*Player // those whose end the lab has yet to hear of
)

// SimWake is called each time that package audio looks at its players, so the process wakes no more often.
func SimWake() {
	if len(simDue) == 0 {
		simDue <- struct{}{}
	}
}

func (p *Player) simPlay() {
	p.mu.Lock()
	p.playing = !p.finishedLocked()
	p.mu.Unlock()
	simLock.Lock()
	defer simLock.Unlock()
	if !slices.Contains(simPlayers, p) {
		simPlayers = append(simPlayers, p)
	}
}

func (c *Context) simRun() {
	var (
		samples []byte
		owed    int64 // in billionths of a sample
		last    = time.Now()
	)
	for range simDue {
		now := time.Now()
		owed += int64(min(now.Sub(last), simMostBehind)) * int64(c.sampleRate)
		size := int(owed/1e9) * simSampleBytes
		last, owed, samples = now, owed%1e9, slices.Grow(samples[:0], size)[:size]
		c.mu.Lock()
		suspended := c.suspended
		c.mu.Unlock()
		simLock.Lock()
		for i := 0; i < len(simPlayers); i++ {
			p := simPlayers[i]
			simLock.Unlock() // the game's own reader may start a player
			n, ended := p.read(samples, suspended)
			simLock.Lock()
			p.mu.Lock()
			if ended = ended || !p.playing; ended {
				p.playing, simPlayers = false, slices.Delete(simPlayers, i, i+1)
				i--
			}
			sound := vmguest.SimSound{Player: p.id, Rate: c.sampleRate, Volume: p.volume, Samples: samples[:n], Ended: ended}
			p.mu.Unlock()
			vmguest.SimTell(vmguest.SimReport{Sound: &sound})
		}
		simLock.Unlock()
	}
}
