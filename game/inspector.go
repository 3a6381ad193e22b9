package game

import "github.com/treadlab/treadlab/game/internal/inspect"

// Inspector gives the lab's own means to check this peer's screen and memory. What it
// finds goes to the Watch. Its methods are not a part of the API, and may change.
func (p *Peer) Inspector() *inspect.Inspector { return p.inspector }
