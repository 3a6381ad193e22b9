package sim

import "fmt"

// apply carries out one order, or returns why not.
func (w *World) apply(o *Order) string {
	if o.Kind.ByPilot() && (o.Seat == NoSeat || w.settings.HasSeat(o.Seat)) {
		return w.obey(o)
	}
	if why := w.command(o); why != "" {
		return o.Kind.label() + ": " + why
	}
	// Later orders of this step are judged by where things now are.
	w.sweepDrones()
	w.openEyes()
	return ""
}

func (w *World) refuse(o *Order, why string) {
	if o.Seat != NoSeat && !w.settings.HasSeat(o.Seat) {
		return
	}
	e := Event{Kind: EventRefused, By: o.Seat, Target: NoSeat, Text: why}
	if o.Kind >= 0 && int(o.Kind) < len(orderNames) {
		e.What = o.Kind.String()
	}
	if o.Kind.Placed() && o.At.OnMap() {
		e.Placed, e.At = true, o.At
	}
	w.tell(Only(o.Seat), e)
}

// viewOf is a seat's view, until the next call.
func (w *World) viewOf(seat Seat) *View {
	w.View(seat, &w.scratch)
	return &w.scratch
}

// obey judges a pilot's order by what its seat knows, so that a refusal tells
// it nothing new.
func (w *World) obey(o *Order) string {
	v, m := w.viewOf(o.Seat), w.Known(o.Seat)
	why := objection(o, v, m, &w.settings)
	switch {
	case why != "":
	case o.Kind == OrderChat && o.Arg == ChatTeam:
		w.tell(w.team(o.Seat), Event{Kind: EventChat, By: o.Seat, Target: NoSeat, What: "team", Text: CleanText(o.Text, MaxChat)})
	case o.Kind == OrderChat:
		w.tell(Everyone, Event{Kind: EventChat, By: o.Seat, Target: NoSeat, Text: CleanText(o.Text, MaxChat)})
	case o.Kind == OrderMove || o.Kind == OrderHalt:
		return w.planner.Steer(&w.tanks[o.Seat].Hull, *o, v, m, &w.settings)
	default:
		why = w.act(&w.tanks[o.Seat], o, v)
	}
	return explain(o, v, m, why)
}

func (w *World) act(t *tank, o *Order, v *View) string {
	switch o.Kind {
	case OrderFire:
		return w.fire(t, o.At)
	case OrderInterceptor, OrderRecon, OrderStrike:
		return w.sendDrone(t, o, v)
	case OrderRecall:
		w.recall(t.Seat)
	case OrderShrink:
		t.Bubble = max(t.Bubble-OneTile, w.rules.BubbleMin)
	case OrderGrow:
		t.Bubble = min(t.Bubble+OneTile, w.rules.BubbleMax)
	default:
		w.sendSquad(t, jobOf(o, v), o.At.Tile())
	}
	return ""
}

// command carries out an order that only the host gives.
func (w *World) command(o *Order) string {
	neutral := o.Seat == NoSeat && (o.Kind == OrderSetTile || o.Kind == OrderSpawn)
	switch {
	case o.Kind < 0 || o.Kind > OrderSpawn:
		return "there is no such order"
	case !neutral && !w.settings.HasSeat(o.Seat):
		return fmt.Sprintf("this match has no seat %d", o.Seat)
	case o.Kind == OrderSeat:
		return w.seat(&w.tanks[o.Seat], Pilot(o.Arg), o.Text)
	case w.match.Outcome.Over:
		return matchOver
	case o.Kind == OrderDrop:
		return w.drop(&w.tanks[o.Seat], o.Arg, o.Value)
	case !w.settings.Staging:
		return "this match does not allow staging"
	}
	return w.stage(o)
}

func (w *World) stage(o *Order) string {
	switch {
	case (o.Kind == OrderSetTile || o.Kind == OrderSpawn) && !o.At.OnMap():
		return offMap
	case o.Kind == OrderSpawn:
		return w.spawn(o.Seat, SpawnKind(o.Arg), o.At)
	case o.Kind == OrderSetTile && (o.Arg < 0 || o.Arg > int32(Wall)):
		return fmt.Sprintf("no terrain has the number %d", o.Arg)
	case o.Kind == OrderSetTile:
		w.setTerrain(o.At.Tile(), Terrain(o.Arg))
	case !w.tanks[o.Seat].Alive:
		return noTank
	case o.Kind == OrderDestroy || StageField(o.Arg) == StageArmor && o.Value == 0:
		w.destroy(&w.tanks[o.Seat], NoSeat, WeaponStaged)
	default:
		return w.tanks[o.Seat].stage(StageField(o.Arg), o.At, o.Value)
	}
	return ""
}

func (t *tank) stage(what StageField, at Point, value int32) string {
	switch what {
	case StageX:
		return t.place(Point{at.X, t.At.Y})
	case StageY:
		return t.place(Point{t.At.X, at.Y})
	case StagePlace:
		return t.place(at)
	case StageHeading:
		t.Heading, t.Turret = Angle(value).Wrap(), Angle(value).Wrap()
		t.Nudges++
		return ""
	case StageArmor:
		return stock(&t.Armor, value)
	case StageShells:
		return stock(&t.Shells, value)
	case StageFuel:
		return stock(&t.Fuel, value)
	case StageMaterial:
		return stock(&t.Material, value)
	}
	return fmt.Sprintf("a tank has no field with the number %d", what)
}

func (t *tank) place(at Point) string {
	if !at.OnMap() {
		return offMap
	}
	t.At = at
	t.halt()
	return ""
}

func stock(store *int32, amount int32) string {
	if amount < 0 || amount > maxAmount {
		return fmt.Sprintf("%d is outside 0..%d", amount, maxAmount)
	}
	*store = amount
	return ""
}

func (w *World) spawn(owner Seat, kind SpawnKind, at Point) string {
	switch kind {
	case SpawnRecon, SpawnInterceptor, SpawnStrike:
		if owner != NoSeat && !w.tanks[owner].Alive {
			return "a drone needs a living tank"
		}
		return when(!w.addDrone(owner, DroneKind(kind), at, at), skyFull)
	case SpawnMine:
		return w.layMine(at.Tile(), owner)
	case SpawnPillbox:
		return w.placePillbox(at.Tile(), owner)
	}
	return fmt.Sprintf("nothing to spawn has the number %d", kind)
}
