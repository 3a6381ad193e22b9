package livepeer

import (
	"context"
	"time"

	"github.com/treadlab/treadlab/game"
)

const (
	servePoll = 250 * time.Millisecond
	// serveLinger lets the last ticks reach every peer before their host goes. A rematch
	// that is asked for meanwhile keeps it on.
	serveLinger = 10 * time.Second
)

// Serve runs the peer with no window until its match is over or ctx ends. It logs
// what a window would show of the lobby and of the scores.
func Serve(ctx context.Context, c Config) error {
	p, err := Start(c)
	if err != nil {
		return err
	}
	for playing := true; playing; {
		playing = p.logUntilOver(ctx) && !c.Game.Solo && p.awaitRematch(ctx)
	}
	return p.Leave(func() {})
}

// awaitRematch reports whether another match has begun.
func (p *Peer) awaitRematch(ctx context.Context) (begun bool) {
	var status game.Status
	for end := time.Now().Add(serveLinger); p.Sleep(ctx, servePoll) && p.Driver.Do(func(time.Duration) { status = p.Game.Status() }) == nil; {
		if status.Phase == game.Playing {
			return true
		}
		if !status.Rematch && time.Now().After(end) {
			break
		}
	}
	return false
}

// logUntilOver reports whether the match came to its end.
func (p *Peer) logUntilOver(ctx context.Context) (over bool) {
	var status, problem string
	poll := func(time.Duration) {
		nowStatus, nowProblem := p.Game.Waiting()
		if nowStatus != status && nowStatus != "" {
			p.Log.Info(nowStatus)
		}
		if nowProblem != problem && nowProblem != "" {
			p.Log.Warn("held up", "why", nowProblem)
		}
		status, problem = nowStatus, nowProblem
		over = p.Game.Status().Phase == game.Over
		if over {
			p.logResult()
		}
	}
	for p.Driver.Do(poll) == nil && !over && p.Sleep(ctx, servePoll) {
	}
	return over
}

func (p *Peer) logResult() {
	result, winner := p.Game.Result(), "nobody"
	for seat, s := range result.Seats {
		p.Log.Info("final score", "seat", seat, "name", s.Name, "score", s.Score, "kills", s.Kills, "deaths", s.Deaths)
		if game.Seat(seat) == result.Winner {
			winner = s.Name
		}
	}
	for _, t := range result.Teams {
		p.Log.Info("team total", "team", t.Name(), "score", t.Score, "kills", t.Kills, "deaths", t.Deaths)
		if result.Winner != game.NoSeat && result.Seats[result.Winner].Side == t.Side {
			winner = t.Name() + " team"
		}
	}
	p.Log.Info("the match is over", "winner", winner)
}

// Sleep waits for d. It returns false, at once, if ctx ends or the peer stops.
func (p *Peer) Sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
	case <-p.Driver.Stopped():
	}
	return false
}
