package tanks

import (
	"fmt"

	"github.com/treadlab/treadlab/game"
	"github.com/treadlab/treadlab/harness/internal/rig"
	"github.com/treadlab/treadlab/harness/internal/script"
	"github.com/treadlab/treadlab/harness/internal/script/calls"
)

var (
	whoType     = script.OneOf(calls.PeerType, seatType)
	placeType   = script.NumberIn(0, game.MapSize-0.001)
	terrainType = script.Alias("Terrain", "A kind of ground.", script.Enum(game.TerrainNames()...))
	amountType  = script.IntegerIn(0, 1_000_000)
)

// seatOf gives the seat that a peer or a number stands for, and none for nil.
func seatOf(host *player, v script.Value) (game.Seat, error) {
	p := calls.PeerOf(v)
	if p == nil {
		return game.Seat(script.Or(v, int(game.NoSeat))), nil
	}
	for _, m := range hostingOf(host).Members {
		if m.ID == host.match.peers[p.Index].id && m.Seat != game.NoSeat {
			return m.Seat, nil
		}
	}
	return game.NoSeat, fmt.Errorf("%s has no seat in this match", p)
}

// staging is a call that sets the scene through the host.
func staging(do func(host *player, c *script.Call) error) func(*match, *script.Call) (any, error) {
	return onHost(func(host *player, c *script.Call) (any, error) {
		host.match.noteStaging(c.Source(func(p any) string { return fmt.Sprint(p) }))
		return nil, do(host, c)
	})
}

// noteStaging takes a call's arguments, as Lua.
func (m *match) noteStaging(arguments string) {
	m.lab.Remember("staging" + arguments)
	m.stagedAt = m.lab.Now() + 1
}

// A death destroys a seat's tank.
type death struct {
	match *match
	seat  game.Seat
}

func (a death) Call() rig.Call { return rig.Call{Method: "destroy", Args: []any{int(a.seat)}} }

func (a death) Apply(*rig.Lab) error {
	host, err := a.match.needHost()
	if err != nil {
		return err
	}
	a.match.noteStaging(fmt.Sprintf("(%d)", int(a.seat)))
	return destroy(host, a.seat)
}

var stageCalls = matchCalls{
	{
		Name: "stage", Doc: "Changes a tank at the host's next tick. Staging travels as orders, so witnesses and replays agree; `lab:settle` waits for it. Staging that the world refuses, as on a dead tank, fails the test at its end.",
		Params: params{req("who", whoType, ""), req("tank", script.Record("Staging", "What to change of a tank.",
			opt("x", placeType, "An exact place: the middle of tile 40 is 40.5."), opt("y", placeType, ""),
			opt("heading", script.NumberIn(-1000, 1000), "In radians, from the east toward the south."),
			opt("armor", amountType, ""), opt("shells", amountType, ""), opt("fuel", amountType, ""), opt("material", amountType, ""),
		), "")},
		Do: staging(func(host *player, c *script.Call) error {
			seat, err := seatOf(host, c.Arg("who"))
			for name, v := range c.Arg("tank").Entries() {
				if err != nil {
					break
				}
				value, isFloat := script.As[float64](v)
				if !isFloat {
					value = float64(v.Int())
				}
				err = stageTank(host, staged{Seat: seat, Name: name, Value: value})
			}
			return err
		}),
	},
	{
		Name: "destroy", Doc: "Destroys a tank at the next tick, unless it is dead already.", Params: params{req("who", whoType, "")},
		Do: staging(func(host *player, c *script.Call) error {
			seat, err := seatOf(host, c.Arg("who"))
			if err != nil {
				return err
			}
			return destroy(host, seat)
		}),
	},
	{
		Name: "set_tile", Doc: "Changes a tile at the next tick. A seat learns of it when it sees the tile.",
		Params: params{req("x", placeType, ""), req("y", placeType, ""), req("terrain", terrainType, "")},
		Do: staging(func(host *player, c *script.Call) error {
			return setTile(host, staged{X: c.Arg("x").Float(), Y: c.Arg("y").Float(), Name: c.Arg("terrain").String()})
		}),
	},
	{
		Name: "spawn", Doc: "Makes a drone, mine or pillbox at the next tick.",
		Params: params{req("what", script.Record("Spawn", "A thing to make.",
			req("kind", script.Enum(game.SpawnNames()...), ""), req("x", placeType, ""), req("y", placeType, ""),
			opt("owner", whoType, "Default: nobody, so it is hostile to all."),
		), "")},
		Do: staging(func(host *player, c *script.Call) error {
			o := c.Arg("what")
			owner, err := seatOf(host, o.Get("owner"))
			if err != nil {
				return err
			}
			return spawn(host, staged{Name: o.Get("kind").String(), X: o.Get("x").Float(), Y: o.Get("y").Float(), Seat: owner})
		}),
	},
}
