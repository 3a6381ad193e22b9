package bindings

import (
	"fmt"
	"time"

	"github.com/treadlab/treadlab/game"
	"github.com/treadlab/treadlab/harness/internal/lua/script"
)

// realSlack is how far a real host's tick may be from the one that a script means.
const realSlack = time.Second

// atRealTick is lab:at_tick under --real, where the host waits for nobody.
func (s *session) atRealTick(tick game.Tick) error {
	switch now := s.lab.Tick(); {
	case s.lab.IsSolo(): // as in a recorded game, which ends on a hash
		return script.Skip("lab:at_tick in a solo game means that very tick, which needs virtual time")
	case (now - tick).Duration() > realSlack:
		return script.Skip(fmt.Sprintf("in real time tick %d had passed: the host was at tick %d", tick, now))
	case now > tick:
		return nil
	}
	return s.lab.AtTick(tick)
}

// waitRealTicks is lab:wait_ticks under --real, where a host may be late with the last.
func (s *session) waitRealTicks(n game.Tick) error {
	due := s.lab.Tick() + n
	made := func() (bool, error) {
		host, _ := s.lab.Host()
		return host == nil || host.Frozen() || s.lab.Tick() >= due, nil
	}
	err := s.lab.Wait(n.Duration())
	if done, _ := made(); err == nil && !done {
		_, err = s.lab.Until(realSlack, made)
	}
	return err
}
