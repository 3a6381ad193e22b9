package sim

import (
	"slices"

	"github.com/treadlab/treadlab/game/internal/field"
)

// A pillbox is never removed, so its place in the list is its id.
type pillbox struct {
	At       Tile
	Owner    Seat
	Health   int32
	Shells   int32
	LoadedAt Tick
	RefillAt Tick // when it regains a shell, unless it is full
}

func (p *pillbox) Walk(w *field.Walker) {
	p.At.Walk(w)
	WalkSeat(w, "owner", &p.Owner)
	walkAmount(w, "health", &p.Health)
	walkAmount(w, "shells", &p.Shells)
	field.Int(w, "loaded_at", &p.LoadedAt)
	field.Int(w, "refill_at", &p.RefillAt)
}

func (w *World) newPillbox(at Tile, owner Seat) pillbox {
	return pillbox{At: at, Owner: owner, Health: w.rules.PillboxHealth, Shells: w.rules.PillboxShells}
}

// placePillbox puts a whole pillbox on a tile, in place of any that is there.
func (w *World) placePillbox(at Tile, owner Seat) string {
	i := slices.IndexFunc(w.pillboxes, func(p pillbox) bool { return p.At == at })
	if i < 0 {
		if i = len(w.pillboxes); i >= MaxPillboxes {
			return "the map has no room for more pillboxes"
		}
		w.pillboxes, w.recollected = append(w.pillboxes, pillbox{At: at, Owner: NoSeat, Health: neverSeen}), 0
		w.markPillbox(i)
		w.locateTanks()
	}
	w.changePillbox(i, owner, w.rules.PillboxHealth, w.team(owner))
	w.pillboxes[i] = w.newPillbox(at, owner)
	return ""
}

// changePillbox is the one way to change what can be seen of a pillbox.
func (w *World) changePillbox(i int, owner Seat, health int32, told SeatSet) {
	p := &w.pillboxes[i]
	w.remember(&w.sightings.Pillboxes, sighting{Index: int32(i), At: p.At, Owner: p.Owner, Health: p.Health}, told)
	p.Owner, p.Health = owner, health
}

func (w *World) capturePillbox(i int, by Seat) {
	p := w.pillboxes[i]
	if p.Health == 0 {
		p.Health = max(share(w.rules.PillboxHealth, w.rules.PillboxRevived), 1)
	}
	w.changePillbox(i, by, p.Health, w.announceCapture("pillbox", p.At, by, p.Owner))
}

// announceCapture scores a capture, and returns the seats that are told of it
// wherever they are.
func (w *World) announceCapture(what string, at Tile, by, from Seat) SeatSet {
	told := w.team(by) | w.team(from)
	w.scores[by].Score += w.rules.ScoreCapture
	w.show(told, at.Centre(), onGround, Event{Kind: EventCaptured, By: by, Target: from, What: what})
	return told
}

func (w *World) hurtPillbox(i int, by Seat, weapon Weapon, damage int32) {
	p := &w.pillboxes[i]
	if p.Health == 0 || w.allied(by, p.Owner) {
		return
	}
	var told SeatSet
	if damage >= p.Health {
		told = w.team(p.Owner)
		w.show(told, p.At.Centre(), onGround,
			Event{Kind: EventLost, By: by, Target: p.Owner, Weapon: weapon, Amount: 1, What: "pillbox"})
	}
	w.changePillbox(i, p.Owner, max(p.Health-damage, 0), told)
}

// hostilePillbox is the index of a live pillbox near a point that is not on a
// seat's side, or -1.
func (w *World) hostilePillbox(at Point, radius Dist, seat Seat) int {
	if radius <= w.rules.PillboxDroneRange && w.landmarks.flak.near(at) == 0 {
		return -1
	}
	for i, boxes, strip := 0, w.pillboxes, bandOf(at, radius); i < len(boxes); i++ {
		if p := &boxes[i]; strip.has(p.At.Centre().X) && Within(at, p.At.Centre(), radius) && p.Health > 0 && !w.allied(seat, p.Owner) {
			return i
		}
	}
	return -1
}

// scanEvery is how often an idle pillbox looks round. They take turns.
const scanEvery = 4

func (w *World) firePillboxes() {
	r, now := w.rules, w.match.Tick
	nearTank, nearDrone := w.vicinity.pillboxes, slotSet(0)
	for i := range w.drones {
		nearDrone |= w.landmarks.flak.near(w.drones[i].At)
	}
	for i := range w.pillboxes {
		p := &w.pillboxes[i]
		if p.Shells < r.PillboxShells && now >= p.RefillAt {
			p.Shells, p.RefillAt = p.Shells+1, now+r.PillboxRefill
		}
		looks := now == p.LoadedAt || now > p.LoadedAt && (int(now)+i)%scanEvery == 0
		if !looks || p.Health == 0 || p.Shells == 0 {
			continue
		}
		if fired := nearTank&slot(i) != 0 && w.shootTank(p) || nearDrone&slot(i) != 0 && w.shootDrone(p); !fired {
			continue
		}
		if p.Shells >= r.PillboxShells {
			p.RefillAt = now + r.PillboxRefill
		}
		p.Shells, p.LoadedAt = p.Shells-1, now+r.PillboxReload
	}
	w.sweepDrones()
}

func (w *World) shootTank(p *pillbox) bool {
	from := p.At.Centre()
	t := w.prey(from, w.rules.PillboxRange, p.Owner, WeaponPillbox, func(t *tank) bool {
		_, most := w.dimming(t.At, asTank)
		return Within(from, t.At, most)
	})
	if t == nil || len(w.shells) >= maxShells {
		return false
	}
	w.launchShell(p.Owner, WeaponPillbox, from, t.At, w.rules.DirectSpeed).Target = t.Seat
	return true
}

// shootDrone downs one drone. Neutral pillboxes let swarms pass.
func (w *World) shootDrone(p *pillbox) bool {
	from, radius := p.At.Centre(), w.rules.PillboxDroneRange
	for i, drones, strip := 0, w.drones, bandOf(from, radius); i < len(drones); i++ {
		d := &drones[i]
		if strip.has(d.At.X) && Within(from, d.At, radius) && d.Task != taskGone && d.Owner != p.Owner && !w.allied(p.Owner, d.Owner) {
			w.showBlast(d.At, WeaponPillbox, w.rules.RamRange)
			w.loseDrone(d, p.Owner, WeaponPillbox)
			return true
		}
	}
	return false
}
