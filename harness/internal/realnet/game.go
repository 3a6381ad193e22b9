package realnet

import (
	"fmt"
	"image"

	"github.com/treadlab/treadlab/game"
	"github.com/treadlab/treadlab/harness/internal/lua/script"
	"github.com/treadlab/treadlab/harness/internal/rig"
	"github.com/treadlab/treadlab/netsim"
)

func ask[T any](p *process, method string, args ...any) (result T, err error) {
	err = p.call(method, args, &result)
	return result, err
}

// get is ask for a method that has no error. A process that has ended gives
// zero, and the lab hears of its crash at the next wait.
func get[T any](p *process, method string, args ...any) T {
	result, err := ask[T](p, method, args...)
	p.machine.backend.note(err)
	return result
}

// tell is get for a method that has no result.
func (p *process) tell(method string, args ...any) { p.machine.backend.note(p.call(method, args)) }

// refresh brings a last known value up to date, if the process can answer without being woken.
func refresh[T any](p *process, method string, last *T) T {
	if !p.frozen {
		if fresh := get[T](p, method); !p.ended {
			*last = fresh
		}
	}
	return *last
}

func (p *process) linkStats() netsim.Stats { return refresh(p, "LinkStats", &p.stats) }

func (p *process) Input(in game.Input) (screenshot bool) {
	if p.frozen {
		p.inputs = append(p.inputs, in)
		return false
	}
	return get[bool](p, "Input", in)
}

func (p *process) Game() rig.Game { return p }

func (p *process) Status() game.Status { return p.status }
func (p *process) Net() game.Net       { return refresh(p, "Net", &p.net) }

func (p *process) Waiting() (status, problem string) {
	p.machine.backend.note(p.call("Waiting", nil, &status, &problem))
	return status, problem
}

func (p *process) Frame() game.Frame {
	f := get[game.Frame](p, "Frame")
	if f.Image == nil { // it has crashed, and the rig counts on a picture
		f.Image = image.NewRGBA(image.Rect(0, 0, 1, 1))
	}
	return f
}

func (p *process) Expect(want int, hold bool) { p.tell("Expect", want, hold) }
func (p *process) EndRecording()              { p.tell("EndRecording") }
func (p *process) StallEvents(stalled bool)   { p.tell("StallEvents", stalled) }
func (p *process) SetDeathCount(n int)        { p.tell("SetDeathCount", n) }

func (p *process) Hosting() game.Hosting           { return get[game.Hosting](p, "Hosting") }
func (p *process) Election() game.Election         { return get[game.Election](p, "Election") }
func (p *process) Traffic() game.Traffic           { return get[game.Traffic](p, "Traffic") }
func (p *process) Layout() game.Frame              { return get[game.Frame](p, "Layout") }
func (p *process) Undrawn() []game.Seat            { return get[[]game.Seat](p, "Undrawn") }
func (p *process) Events(kind string) []game.Event { return get[[]game.Event](p, "Events", kind) }
func (p *process) Orders() []game.Order            { return get[[]game.Order](p, "Orders") }
func (p *process) Result() game.Result             { return get[game.Result](p, "Result") }

func (p *process) Aim(x, y float64) (game.Input, error) { return ask[game.Input](p, "Aim", x, y) }
func (p *process) Tank() (game.Tank, error)             { return ask[game.Tank](p, "Tank") }
func (p *process) View(drawn bool) (game.Field, error)  { return ask[game.Field](p, "View", drawn) }
func (p *process) Tile(x, y int) (game.Tile, error)     { return ask[game.Tile](p, "Tile", x, y) }
func (p *process) Hash() (game.Checkpoint, error)       { return ask[game.Checkpoint](p, "Hash") }

func (p *process) World(sections ...string) (game.Field, error) {
	return ask[game.Field](p, "World", sections)
}

func (p *process) Tamper(t game.Tamper) error {
	err := p.call("Tamper", []any{t})
	if err == nil && p.status.WorldTick > t.At {
		return script.Skip(fmt.Sprintf("tamper means tick %d, and in real time the witness was past it", t.At))
	}
	return err
}

func (p *process) Destroy(seat game.Seat) error { return p.call("Destroy", []any{seat}) }

func (p *process) StageTank(seat game.Seat, name string, value float64) error {
	return p.call("StageTank", []any{seat, name, value})
}

func (p *process) SetTile(x, y int, terrain string) error {
	return p.call("SetTile", []any{x, y, terrain})
}

func (p *process) Spawn(what string, x, y float64, owner game.Seat) error {
	return p.call("Spawn", []any{what, x, y, owner})
}
