package tanks

import (
	"cmp"
	"image"
	"image/color"

	"github.com/treadlab/treadlab/game"
)

// backdropColours are darker than the game's own, so that a heatmap stands out from them.
var backdropColours = map[string]color.RGBA{
	"grass": {46, 66, 48, 255}, "forest": {20, 42, 28, 255}, "water": {30, 70, 128, 255},
	"road": {104, 104, 98, 255}, "bridge": {124, 108, 84, 255}, "depot": {176, 180, 184, 255},
}

// Map implements calls.Game, with the terrain as the match began.
func (m *match) Map() image.Image {
	settings, err := m.inForce()
	if err != nil || !m.started {
		return nil
	}
	var palette color.Palette
	for _, name := range game.TerrainNames() {
		palette = append(palette, cmp.Or(backdropColours[name], backdropColours["road"]))
	}
	return &image.Paletted{Pix: settings.StartingMap(), Stride: game.MapSize, Rect: image.Rect(0, 0, game.MapSize, game.MapSize), Palette: palette}
}
