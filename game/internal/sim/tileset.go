package sim

// A tileSet has a bit for each tile of the map.
type tileSet [MapSize * MapSize / 64]uint64

func (t Tile) index() uint16 { return uint16(t.Y*MapSize+t.X) % (MapSize * MapSize) }

func tileAt(index uint16) Tile { return Tile{int32(index % MapSize), int32(index / MapSize)} }

func (s *tileSet) add(t Tile)      { s[t.index()/64] |= 1 << (t.index() % 64) }
func (s *tileSet) has(t Tile) bool { return s.bit(t.index()) != 0 }

func (s *tileSet) bit(index uint16) byte { return byte(s[index/64]>>(index%64)) & 1 }

// A disc has, for each row of a circle of tiles from its middle outward, how far it reaches to either side.
type disc []int32

// discOf makes one in the room that d has.
func discOf(radius Dist, d disc) disc {
	d = d[:0]
	for half := int32(radius / OneTile); half >= 0; {
		if Within(Point{}, Point{Dist(half) * OneTile, Dist(len(d)) * OneTile}, radius) {
			d = append(d, half)
		} else {
			half--
		}
	}
	return d
}

func (s *tileSet) addDisc(centre Tile, d disc) {
	for dy, half := range d {
		// A row of the map is two words.
		west, east := uint(min(max(centre.X-half, 0), MapSize)), uint(min(max(centre.X+half+1, 0), MapSize))
		low, high := lowBits(east)&^lowBits(west), lowBits(max(east, 64)-64)&^lowBits(max(west, 64)-64)
		s.addRow(centre.Y-int32(dy), low, high)
		s.addRow(centre.Y+int32(dy), low, high)
	}
}

func lowBits(n uint) uint64 { return 1<<n - 1 }

func (s *tileSet) addRow(y int32, low, high uint64) {
	if uint32(y) < MapSize {
		s[2*y], s[2*y+1] = s[2*y]|low, s[2*y+1]|high
	}
}
