package sim

// A tileSet has a bit for each tile of the map.
type tileSet [MapSize * MapSize / 64]uint64

func (t Tile) index() uint16 { return uint16(t.Y*MapSize+t.X) % (MapSize * MapSize) }

func tileAt(index uint16) Tile { return Tile{int32(index % MapSize), int32(index / MapSize)} }

func (s *tileSet) add(t Tile)      { s[t.index()/64] |= 1 << (t.index() % 64) }
func (s *tileSet) has(t Tile) bool { return s.bit(t.index()) != 0 }

func (s *tileSet) bit(index uint16) byte { return byte(s[index/64]>>(index%64)) & 1 }

func (s *tileSet) addDisc(centre Tile, radius Dist) {
	half := int32(radius / OneTile)
	for dy := int32(0); half >= 0; dy++ {
		for half >= 0 && !Within(Point{}, Point{Dist(half) * OneTile, Dist(dy) * OneTile}, radius) {
			half--
		}
		s.addRow(centre.Y-dy, centre.X-half, centre.X+half)
		s.addRow(centre.Y+dy, centre.X-half, centre.X+half)
	}
}

// addRow adds part of a row of the map, which is two words.
func (s *tileSet) addRow(y, west, east int32) {
	west, east = max(west, 0), min(east, MapSize-1)
	if uint32(y) >= MapSize || west > east {
		return
	}
	first, last := ^uint64(0)<<(west&63), ^uint64(0)>>(63-east&63)
	if row := s[2*y:][:2]; west/64 == east/64 {
		row[west/64&1] |= first & last
	} else {
		row[0], row[1] = row[0]|first, row[1]|last
	}
}
