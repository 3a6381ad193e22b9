package sim

import "testing"

func TestATrackerMissesNoSeatThatIsNear(t *testing.T) {
	t.Parallel()
	rng := NewRand(1, 1)
	var seats tracker
	var centres [MaxSeats]Point
	var radii [MaxSeats]Dist
	ruledOut := 0
	for range 20000 {
		seat := Seat(rng.Below(MaxSeats))
		centres[seat], radii[seat] = rng.Near(mapCentre, 150*OneTile), Dist(rng.Below(int32(reach))>>rng.Below(12))
		seats.put(seat, spreadOf(centres[seat], radii[seat]))
		p := centres[seat].Along(Angle(rng.Below(4))*quarterTurn, radii[seat])
		for other := range Seat(MaxSeats) {
			if !seats.near(p).Has(other) {
				if ruledOut++; Within(centres[other], p, radii[other]) {
					t.Fatalf("%v is within %d of %v, and is not taken for near", p, radii[other], centres[other])
				}
			}
		}
	}
	between(t, "seats that were ruled out", ruledOut, 20000*MaxSeats/2, 20000*MaxSeats)
}

func TestABlockHasTheLanesOfAllItsTiles(t *testing.T) {
	t.Parallel()
	for x := range int32(MapSize) {
		var marks [lanes]SeatSet
		marks[laneAt(Tile{X: x}.Centre().X)] = Everyone
		if inBlock(&marks, int(x/blockSide)) != Everyone {
			t.Errorf("column %d is not in its block", x)
		}
	}
}

func TestADiscHasTheTilesWithinItsRadius(t *testing.T) {
	t.Parallel()
	rng := NewRand(1, 2)
	for range 200 {
		var got tileSet
		centre, radius := rng.Near(mapCentre, 100*OneTile).Tile(), Dist(rng.Below(int32(182*OneTile))>>rng.Below(8))
		got.addDisc(centre, discOf(radius, nil))
		for i := range uint16(MapSize * MapSize) {
			if tile := tileAt(i); got.has(tile) != Within(centre.Centre(), tile.Centre(), radius) {
				t.Fatalf("the disc of %d about %v is wrong at %v", radius, centre, tile)
			}
		}
	}
}
