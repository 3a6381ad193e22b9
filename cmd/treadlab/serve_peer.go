package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/treadlab/treadlab/cmd/treadlab/internal/identity"
	"github.com/treadlab/treadlab/game"
	"github.com/treadlab/treadlab/game/live"
)

// A livePeer is a peer on the wall clock, with its socket and its files.
type livePeer struct {
	peer   *game.Peer // to be touched only through the driver
	driver *live.Driver
	log    *slog.Logger

	closers []func() error
}

// start opens what the plan names, and sets the peer going.
func (p *peerPlan) start() (_ *livePeer, err error) {
	l, config := new(livePeer), p.config
	var conn net.PacketConn
	defer func() {
		if err != nil && conn != nil {
			l.closers = append(l.closers, conn.Close)
		}
		if err != nil {
			err = errors.Join(err, l.closeFiles())
		}
	}()
	log, closeLog, err := p.log.open()
	if err != nil {
		return nil, err
	}
	bundles := &bundleWriter{dir: p.bundles, log: log}
	l.log, config.Log, config.Watch.Bundle = log, log.Handler(), bundles.write
	l.closers = append(l.closers, closeLog, func() error { bundles.writing.Wait(); return nil })
	if p.identity != "" {
		if config.Identity, err = identity.Load(p.identity); err != nil {
			return nil, err
		}
	}
	if !config.Solo {
		if conn, config.LAN, err = p.socket.open(log); err != nil {
			return nil, err
		}
		config.LAN = lanAddr(config.LAN, config.Introducer)
	}
	if p.record != "" {
		// Not written whole: a replay that a crash cuts short plays as far as it goes.
		file, err := createFile(p.record, os.O_TRUNC)
		if err != nil {
			return nil, fmt.Errorf("--record: %w", err)
		}
		config.Record, l.closers = file, append(l.closers, func() error { return closeReplay(file, log) })
	}
	seedKey := "seed_if_elected"
	if config.Solo {
		seedKey = "seed"
	}
	log.Info("starting", "version", version, "name", config.Name, "id", config.Identity.ID, seedKey, p.seed)
	if l.peer, err = game.NewPeer(config); err != nil {
		return nil, err
	}
	l.driver = live.Start(l.peer, conn, config.Log)
	return l, nil
}

func closeReplay(file *os.File, log *slog.Logger) error {
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() && info.Size() == 0 {
		log.Warn("the replay is empty: this peer never held a match's world", "file", file.Name())
	}
	return file.Close()
}

// leave calls last on the peer, if it is sound, and then says goodbye for it.
func (l *livePeer) leave(last func()) error {
	err := l.driver.Close(func() {
		last()
		l.peer.Leave()
	})
	return errors.Join(err, l.closeFiles())
}

func (l *livePeer) closeFiles() (err error) {
	for _, closeOne := range slices.Backward(l.closers) {
		err = errors.Join(err, closeOne())
	}
	return err
}

// untilHangup also ends when the terminal is closed, except under nohup.
func untilHangup(ctx context.Context) (context.Context, context.CancelFunc) {
	if signal.Ignored(syscall.SIGHUP) {
		return context.WithCancel(ctx)
	}
	return signal.NotifyContext(ctx, syscall.SIGHUP)
}

// orInterrupted is how a command ends that runs until it is stopped.
func orInterrupted(ctx context.Context, err error) error {
	if err == nil && ctx.Err() != nil {
		return exitInterrupted
	}
	return err
}
