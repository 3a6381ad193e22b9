package sim

// A tileSet has a bit for each tile of the map.
type tileSet [MapSize * MapSize / 64]uint64

func (t Tile) index() uint16 { return uint16(t.Y*MapSize+t.X) % (MapSize * MapSize) }

func tileAt(index uint16) Tile { return Tile{int32(index % MapSize), int32(index / MapSize)} }

func (s *tileSet) add(t Tile)      { s[t.index()/64] |= 1 << (t.index() % 64) }
func (s *tileSet) has(t Tile) bool { return s[t.index()/64]>>(t.index()%64)&1 != 0 }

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

func (s *tileSet) addRow(y, west, east int32) {
	if y < 0 || y >= MapSize {
		return
	}
	for word := range int32(MapSize / 64) {
		if from, to := max(west-64*word, 0), min(east-64*word, 63); from <= to {
			s[y*(MapSize/64)+word] |= ^uint64(0) >> (63 - (to - from)) << from
		}
	}
}
