// Package livepeer runs the peer of `play` or `serve` on the wall clock, with
// its socket, log, replay and desync bundles.
package livepeer

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/treadlab/treadlab/cmd/treadlab/internal/identity"
	"github.com/treadlab/treadlab/cmd/treadlab/internal/keepfile"
	"github.com/treadlab/treadlab/cmd/treadlab/internal/logfile"
	"github.com/treadlab/treadlab/cmd/treadlab/internal/socket"
	"github.com/treadlab/treadlab/game"
	"github.com/treadlab/treadlab/game/live"
)

// Config describes a peer to start.
type Config struct {
	Game   game.Config
	Socket socket.Config
	Log    logfile.Config
	// Identity and Record name files, or are empty. Bundles names a folder.
	Identity, Record, Bundles string
	// Player finds an identity if no file is named.
	Player identity.Player
	// Version and Seed are for the log's first line.
	Version string
	Seed    uint64
}

// A Peer is a running peer.
type Peer struct {
	Game   *game.Peer // to be touched only through the Driver
	Driver *live.Driver
	Log    *slog.Logger

	closers []func() error
}

// Start opens the files and the socket, and sets the peer going.
func Start(c Config) (_ *Peer, err error) {
	p, config := new(Peer), c.Game
	var conn *network
	defer func() {
		if err != nil && conn != nil {
			p.closers = append(p.closers, conn.Close)
		}
		if err != nil {
			err = errors.Join(err, p.closeFiles())
		}
	}()
	log, closeLog, err := c.Log.Open()
	if err != nil {
		return nil, err
	}
	bundles := &bundleWriter{dir: c.Bundles, log: log}
	p.Log, config.Log, config.Watch.Bundle = log, log.Handler(), bundles.write
	p.closers = append(p.closers, closeLog, func() error { bundles.writing.Wait(); return nil })
	if err := p.identify(&c, &config.Identity); err != nil {
		return nil, err
	}
	conn = newNetwork(&c, log)
	if !config.Solo {
		if err := conn.open(c.Socket); err != nil {
			return nil, err
		}
	}
	config.LAN, config.Connect = conn.lan, conn.connect
	if c.Record != "" {
		// Not written whole: a replay that a crash cuts short plays as far as it goes.
		file, kept, err := keepfile.Create(c.Record)
		if err != nil {
			return nil, fmt.Errorf("--record: %w", err)
		}
		if kept != "" {
			log.Info("kept the earlier replay", "as", kept)
		}
		config.Record, p.closers = file, append(p.closers, func() error { return closeReplay(file, log) })
	}
	seedKey := "seed_if_elected"
	if config.Solo {
		seedKey = "seed"
	}
	log.Info("starting", "version", c.Version, "name", config.Name, "id", config.Identity.ID, seedKey, c.Seed)
	if p.Game, err = game.NewPeer(config); err != nil {
		return nil, err
	}
	p.Driver = live.Start(p.Game, conn, config.Log)
	return p, nil
}

// identify leaves who as it is only if there is nowhere to keep an identity.
func (p *Peer) identify(c *Config, who *game.Identity) (err error) {
	if c.Identity != "" {
		*who, err = identity.Load(c.Identity)
		return err
	}
	lease, err := c.Player.Lease()
	if err != nil {
		p.Log.Warn("no identity can be kept, so a restart loses the seat; name a file with --identity", "cause", err)
		return nil
	}
	p.closers = append(p.closers, lease.Close)
	p.Log.Info("the identity", "file", lease.Path)
	*who, err = identity.Load(lease.Path)
	return err
}

func closeReplay(file *os.File, log *slog.Logger) error {
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() && info.Size() == 0 {
		log.Warn("the replay is empty: a match on the network is written two minutes late, or at its end", "file", file.Name())
	}
	return file.Close()
}

// Leave calls last on the peer, unless it has crashed, and then says goodbye for it.
func (p *Peer) Leave(last func()) error {
	err := p.Driver.Close(func() {
		last()
		p.Game.Leave()
	})
	return errors.Join(err, p.closeFiles())
}

func (p *Peer) closeFiles() (err error) {
	for _, closeOne := range slices.Backward(p.closers) {
		err = errors.Join(err, closeOne())
	}
	return err
}

// maxBundles keeps a peer that differs again and again from filling the disk.
const maxBundles = 32

// A bundleWriter saves desync bundles without holding up the match.
type bundleWriter struct {
	dir     string
	log     *slog.Logger
	count   int
	writing sync.WaitGroup
}

func (b *bundleWriter) write(name string, data []byte) {
	b.count++
	if b.count > maxBundles {
		b.log.Warn("a desync bundle is not written: this process has made enough", "limit", maxBundles)
		return
	}
	b.writing.Go(func() {
		path := filepath.Join(b.dir, name)
		if _, err := keepfile.Write(path, data); err != nil {
			b.log.Error("could not write a desync bundle; choose another folder with --bundles", "cause", err)
		} else {
			b.log.Warn("wrote a desync bundle; `treadlab diff` compares it with the other side's", "file", path)
		}
	})
}
