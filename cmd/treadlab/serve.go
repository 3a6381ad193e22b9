package main

import (
	"context"
	"errors"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/treadlab/treadlab/game"
)

const (
	servePoll = 250 * time.Millisecond
	// serveLinger lets the last ticks reach every peer before their host goes.
	serveLinger = 10 * time.Second
)

func serveCommand() *cli.Command {
	return &cli.Command{
		Name:      "serve",
		Usage:     "join a match with no window, and let a bot fly the seat",
		UsageText: "treadlab serve [options]",
		Description: `A peer like any other: it hosts if it has the best links. It plays over the network
unless given --solo. It exits 0 when the match is over, and 130 on Ctrl-C.

Examples:
  treadlab serve --want 1 --no-seat --players 16     start at once, and let people join
  treadlab serve --introducer example.org --lobby friday --identity bot.id
  treadlab serve --peer 127.0.0.1 --port 0 --link 4g an opponent on a bad link`,
		HideHelpCommand: true,
		Flags:           append(peerFlags(), &cli.StringFlag{Name: "record-script", Hidden: true}),
		Action: func(c *cli.Context) error {
			if c.IsSet("record-script") {
				return errors.New("--record-script writes down keys and clicks, so it needs `treadlab play`; --record keeps a replay")
			}
			plan, err := planPeer(c, false)
			if err != nil {
				return err
			}
			plan.config.Bot = true
			ctx, stop := untilHangup(c.Context)
			defer stop()
			l, err := plan.start()
			if err != nil {
				return err
			}
			if l.serve(ctx) && !plan.config.Solo {
				l.pause(ctx, serveLinger)
			}
			return orInterrupted(ctx, l.leave(func() {}))
		},
	}
}

// serve logs what a window would show of the lobby and of the scores. It reports
// whether the match came to its end.
func (l *livePeer) serve(ctx context.Context) (over bool) {
	var status, problem string
	look := func(time.Duration) {
		nowStatus, nowProblem := l.peer.Waiting()
		if nowStatus != status && nowStatus != "" {
			l.log.Info(nowStatus)
		}
		if nowProblem != problem && nowProblem != "" {
			l.log.Warn("held up", "why", nowProblem)
		}
		status, problem = nowStatus, nowProblem
		if over = l.peer.Status().Phase == game.Over; over {
			l.logResult()
		}
	}
	for l.driver.Do(look) == nil && !over && l.pause(ctx, servePoll) {
	}
	return over
}

func (l *livePeer) logResult() {
	result, winner := l.peer.Result(), "nobody"
	for seat, s := range result.Seats {
		l.log.Info("final score", "seat", seat, "name", s.Name, "score", s.Score, "kills", s.Kills, "deaths", s.Deaths)
		if game.Seat(seat) == result.Winner {
			winner = s.Name
		}
	}
	l.log.Info("the match is over", "winner", winner)
}

// pause reports whether there is reason to go on after it.
func (l *livePeer) pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
	case <-l.driver.Stopped():
	}
	return false
}
