package main

import (
	"image"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/ebitenutil"
	"github.com/hajimehoshi/ebiten/v2/inpututil"

	"treadlab.example/paddles/game"
)

var joinButton = image.Rect(-40, 0, 40, 24).Add(image.Pt(game.Width/2, game.Height/2))

// A menu asks for the player's name.
type menu struct{ typed []rune }

// update gives the name once Join is clicked.
func (m *menu) update() string {
	if m.typed = ebiten.AppendInputChars(m.typed); inpututil.IsKeyJustPressed(ebiten.KeyBackspace) {
		m.typed = m.typed[:max(len(m.typed)-1, 0)]
	}
	if inpututil.IsMouseButtonJustPressed(ebiten.MouseButtonLeft) && image.Pt(ebiten.CursorPosition()).In(joinButton) {
		return string(m.typed)
	}
	return ""
}

func (m *menu) draw(screen *ebiten.Image) {
	ebitenutil.DebugPrintAt(screen, "Your name: "+string(m.typed)+"_", joinButton.Min.X-10, joinButton.Min.Y-30)
	screen.SubImage(joinButton).(*ebiten.Image).Fill(line)
	ebitenutil.DebugPrintAt(screen, "Join", game.Width/2-13, joinButton.Min.Y+4)
}
