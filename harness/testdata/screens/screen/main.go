// Screen is an Ebitengine game that prints its input, for the tests of screens. Its arguments name what else it does.
package main

import (
	"errors"
	"fmt"
	"image"
	"image/color"
	"log"
	"math/rand/v2"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/audio"
	"github.com/hajimehoshi/ebiten/v2/ebitenutil"
	"github.com/hajimehoshi/ebiten/v2/inpututil"
	"github.com/hajimehoshi/ebiten/v2/vector"
)

type game struct {
	ticks, draws int
	size         [2]int
	dice         *rand.Rand
	trail        *ebiten.Image // Update and Draw both paint on it
	last         string
}

func does(act string) bool { return slices.Contains(os.Args, act) }

func main() {
	if does("late") {
		time.Sleep(time.Hour)
	}
	if does("slow") {
		ebiten.SetTPS(10)
	}
	if does("sound") {
		audio.NewContext(44100)
	}
	if does("painter") {
		ebiten.SetWindowSize(4*side, side)
		log.Fatal(ebiten.RunGame(&painter{sheets: [4]sheet{newSheet(), newSheet(), newSheet(), newSheet()}}))
	}
	if does("early") {
		fmt.Println("monitor", questions["monitor"]())
	}
	go answer()
	ebiten.SetWindowSize(200, 100)
	ebiten.SetWindowResizingMode(ebiten.WindowResizingModeEnabled)
	if err := ebiten.RunGame(&game{dice: rand.New(rand.NewPCG(rand.Uint64(), 0)), trail: ebiten.NewImage(64, 64)}); err != nil {
		log.Fatal(err)
	}
}

func (g *game) Update() error {
	if g.ticks++; g.ticks%30 == 0 && does("count") {
		fmt.Println("tick", g.ticks, "draws", g.draws, g.dice.Int(), rand.Int(), fmt.Sprintf("%p", new([100]int)))
	}
	vector.FillRect(g.trail, float32(g.ticks%64), 0, 1, 8, color.White, false)
	g.printInput()
	if _, err := field.HandleInputWithBounds(image.Rect(0, 0, 1, 16)); err != nil {
		return err
	}
	if does("state") {
		fmt.Printf("treadlab-state {\"tick\":%d,\"draws\":%d}\n", g.ticks, g.draws)
	}
	if does("loop") && music != nil && !music.IsPlaying() {
		orders["rewind"]()
		music.Play()
	}
	switch pressed := inpututil.IsKeyJustPressed; {
	case does("sleep"):
		time.Sleep(70 * time.Millisecond)
	case pressed(ebiten.KeyF1):
		return errors.New("out of cheese")
	case pressed(ebiten.KeyF2):
		return ebiten.Termination
	case pressed(ebiten.KeyF3):
		fmt.Println("trail", g.trail.At(1, 1), g.trail.At(1, 20))
	case pressed(ebiten.KeyF4):
		audio.CurrentContext().NewPlayerFromBytes(slices.Repeat([]byte{1, 2, 3, 4}, 11025)).Play()
	}
	return nil
}

func (g *game) printInput() {
	for _, key := range inpututil.AppendJustPressedKeys(nil) {
		if key <= ebiten.KeyTab { // the others stand for either of a pair
			fmt.Println("key", key)
		}
	}
	for _, r := range ebiten.AppendInputChars(nil) {
		fmt.Println("text", string(r))
	}
	x, y := ebiten.CursorPosition()
	for button := range ebiten.MouseButtonMax {
		if inpututil.IsMouseButtonJustPressed(button) {
			fmt.Println("button", button, x, y)
		}
	}
	if _, steps := ebiten.Wheel(); steps != 0 {
		fmt.Println("wheel", steps > 0)
	}
	if ebiten.IsWindowBeingClosed() {
		fmt.Println("closing")
	}
	now := ""
	for _, id := range ebiten.AppendTouchIDs(nil) {
		x, y := ebiten.TouchPosition(id)
		now += fmt.Sprintln("touch", id, x, y)
	}
	for _, id := range ebiten.AppendGamepadIDs(nil) {
		now += fmt.Sprintln("gamepad", id, inpututil.AppendPressedStandardGamepadButtons(id, nil), ebiten.StandardGamepadAxisValue(id, ebiten.StandardGamepadAxisLeftStickVertical))
	}
	if now != g.last {
		fmt.Print(now)
	}
	g.last = now
}

// Draw changes all that it can, so that a look which ran it would show.
func (g *game) Draw(screen *ebiten.Image) {
	if g.draws++; does("crash") {
		panic("out of ink")
	}
	screen.Fill(color.RGBA{0, 0, 200, 255})
	if ebiten.IsKeyPressed(ebiten.KeyG) {
		screen.Fill(color.RGBA{0, 200, 0, 255})
	}
	switch {
	case does("stall") && g.draws == 10:
		screen.Fill(color.White)
		time.Sleep(time.Hour)
	case does("itself"):
		screen.DrawImage(screen, nil)
	case does("long"): // a turn is paused after so many locks, here at another place in each frame
		var lock sync.Mutex
		time.Sleep(time.Microsecond)
		println("long")
		for range 500_001 - g.draws {
			lock.Lock()
			lock.Unlock() //nolint:staticcheck // it only waits for the lock
		}
	case does("busy"):
		g.busy(screen)
	case does("count"):
		vector.FillRect(g.trail, 0, 0, 64, 64, color.RGBA{60, 0, 0, 60}, false)
		screen.DrawImage(g.trail, nil)
		ebitenutil.DebugPrintAt(screen, fmt.Sprint(g.ticks, "\n", g.dice.IntN(1000), "\n", rand.IntN(1000)), 80, 0)
	}
}

func (g *game) Layout(w, h int) (int, int) {
	if g.size != [2]int{w, h} {
		g.size = [2]int{w, h}
		fmt.Println("size", w, h)
	}
	return w, h
}
