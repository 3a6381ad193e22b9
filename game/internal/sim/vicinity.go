package sim

// landmarks index what does not move. Each is marked as far as it acts on a tank, and flak as far as a pillbox does on a drone.
type landmarks struct{ depots, pads, mines, pillboxes, flak places }

func (w *World) markLandmarks() {
	w.landmarks = landmarks{}
	for i := range w.depots {
		w.landmarks.depots.add(i, w.depots[i].At.Centre(), w.rules.DepotRadius)
	}
	for i := range w.pads {
		w.landmarks.pads.add(i, w.pads[i].At, w.rules.PadBlock)
	}
	for i := range w.pillboxes {
		w.markPillbox(i)
	}
	w.markMines()
}

func (w *World) markPillbox(i int) {
	at := w.pillboxes[i].At.Centre()
	w.landmarks.pillboxes.add(i, at, w.rules.PillboxRange)
	w.landmarks.flak.add(i, at, w.rules.PillboxDroneRange)
}

// markMines follows any change to their list.
func (w *World) markMines() {
	w.landmarks.mines = places{}
	for i := range w.mines {
		w.landmarks.mines.add(i, w.mines[i].At.Centre(), max(w.rules.MineSight, OneTile))
	}
	w.locateTanks()
}

// A vicinity is what the tanks may be near, once they have driven. One pass over them serves all the rules that ask.
type vicinity struct {
	atDepots, atPads, atMines SeatSet
	mines, pillboxes          slotSet
}

func (w *World) locateTanks() {
	var v vicinity
	for i := range w.seated() {
		at, seat := w.tanks[i].At, Only(Seat(i))
		mines := w.landmarks.mines.near(at)
		v.mines, v.pillboxes = v.mines|mines, v.pillboxes|w.landmarks.pillboxes.near(at)
		v.atDepots |= w.landmarks.depots.near(at).ifAny(seat)
		v.atPads |= w.landmarks.pads.near(at).ifAny(seat)
		v.atMines |= mines.ifAny(seat)
	}
	w.vicinity = v
}
