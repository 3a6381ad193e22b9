package tanks

import (
	"fmt"

	"github.com/treadlab/treadlab/game"
)

// press gives a key, and does what the window's program would if that makes the player quit.
func (p *player) press(in game.Input) (screenshot bool) {
	if screenshot = p.process.Input(in); !p.Down() && p.process.Status().Quit {
		p.Fault("quit")
		running{p}.Leave()
		p.Exited()
	}
	return screenshot
}

// needTime comes before a wait for ticks, which a paused game would never make.
func (m *match) needTime() error {
	if p := m.host; p != nil && p.sight().Solo && p.sight().Menu {
		return fmt.Errorf("the menu of %s has paused the game, so no tick comes: close it first. "+
			"An Escape with nothing else to close opens the menu, so take out any that was meant to do nothing", p)
	}
	return nil
}
