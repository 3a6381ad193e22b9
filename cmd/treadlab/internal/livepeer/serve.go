package livepeer

import (
	"context"
	"time"

	"github.com/treadlab/treadlab/game"
)

const (
	servePoll = 250 * time.Millisecond
	// serveLinger lets the last ticks reach every peer before their host goes.
	serveLinger = 10 * time.Second
)

// Serve runs the peer with no window until its match is over or ctx ends. It logs
// what a window would show of the lobby and of the scores.
func Serve(ctx context.Context, c Config) error {
	p, err := Start(c)
	if err != nil {
		return err
	}
	if p.logUntilOver(ctx) && !c.Game.Solo {
		p.Sleep(ctx, serveLinger)
	}
	return p.Leave(func() {})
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
