package sim

// Overview fills v with the whole battle and no fog, and gives the true terrain. It is
// a view of NoSeat, for pictures. No player is ever sent it.
func (w *World) Overview(v *View) *Map {
	w.View(NoSeat, v)
	v.Eyes, v.ForestSight = append(v.Eyes, Eye{At: mapCentre, Range: MapSize * OneTile}), 1000
	for i := range w.seated() {
		if t := &w.tanks[i]; w.standing(t) {
			t.show(added(&v.Tanks))
		}
		if s := &w.squads[i]; s.Job != JobAboard {
			v.Squads = append(v.Squads, SquadView{s.Seat, s.At, s.Men, s.DoneAt != 0})
		}
	}
	for _, d := range w.drones {
		v.Drones = append(v.Drones, DroneView{ID: d.ID, Owner: d.Owner, Kind: d.Kind, At: d.At, Heading: d.Heading, Task: d.Task})
	}
	for _, s := range w.shells {
		v.Shells = append(v.Shells, ShellView{s.ID, s.Weapon, s.At, s.Heading, s.Weapon != WeaponPillbox, s.From, s.Aim, s.Spotted, s.FiredAt, s.LandsAt})
	}
	v.Mines = v.Mines[:0]
	for _, m := range w.mines {
		v.Mines = append(v.Mines, m.MineView)
	}
	v.Wrecks, v.Pillboxes, v.Depots = append(v.Wrecks, w.wrecks...), w.truePillboxes(v.Pillboxes), append(v.Depots[:0], w.depots[:]...)
	w.viewSkirmish(v, true)
	return &w.terrain
}
