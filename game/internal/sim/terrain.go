package sim

import "github.com/treadlab/treadlab/game/internal/field"

// MapSize is the side of the map, in tiles.
const MapSize = 128

// Terrain is what a tile is made of.
type Terrain int32

// The terrains.
const (
	Grass Terrain = iota
	Forest
	Road
	Water
	Bridge
	Rubble
	DepotFloor
	Wall
)

// TerrainNames has each terrain's name, by its number.
var TerrainNames = []string{"grass", "forest", "road", "water", "bridge", "rubble", "depot", "wall"}

func (t Terrain) String() string { return TerrainNames[t] }

// Map is the terrain of every tile, row by row: the true one, or the one that
// a seat knows.
type Map [MapSize * MapSize]byte

// At gives a tile's terrain. Beyond the edge is water.
func (m *Map) At(t Tile) Terrain {
	if !t.OnMap() {
		return Water
	}
	return Terrain(m[t.Y*MapSize+t.X])
}

// Set changes a tile of the map.
func (m *Map) Set(t Tile, to Terrain) { m[t.Y*MapSize+t.X] = byte(to) }

// Walk walks the map as terrain[y*MapSize+x].kind.
func (m *Map) Walk(w *field.Walker) { field.Grid(w, "terrain", "kind", m[:], TerrainNames) }
