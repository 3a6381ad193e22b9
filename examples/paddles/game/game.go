// Package game has the rules of Paddles, and its packets. The server decides what
// each player held in each tick, and everyone runs the same rules on that.
package game

import (
	"encoding/json"
	"fmt"
)

// The sizes are in pixels.
const (
	TPS                       = 60
	Width, Height             = 480, 300
	PaddleWidth, PaddleHeight = 8, 56
	BallSize, Margin          = 8, 16
)

// A Move is -1 for up, 1 for down, or 0.
type Move int8

// A Ball has a place and a speed.
type Ball struct {
	X  int `json:"x"`
	Y  int `json:"y"`
	DX int `json:"dx"`
	DY int `json:"dy"`
}

// A World is the match at one tick. The left player is the first.
type World struct {
	Round   uint32 `json:"round"`
	Tick    int    `json:"tick"`
	Ball    Ball   `json:"ball"`
	Paddles [2]int `json:"paddles"`
	Scores  [2]int `json:"scores"`
}

// New starts a match.
func New(round uint32) World {
	const middle = (Height - PaddleHeight) / 2
	return World{Round: round, Ball: serve(1), Paddles: [2]int{middle, middle}}
}

func serve(direction int) Ball {
	return Ball{X: (Width - BallSize) / 2, Y: (Height - BallSize) / 2, DX: 3 * direction, DY: 1}
}

// PaddleX is the left edge of a player's paddle.
func PaddleX(player int) int { return Margin + player*(Width-2*Margin-PaddleWidth) }

// Step runs one tick.
func (w *World) Step(moves [2]Move) {
	b := &w.Ball
	b.X, b.Y = b.X+b.DX, b.Y+b.DY
	if b.Y < 0 && b.DY < 0 || b.Y > Height-BallSize && b.DY > 0 {
		b.DY = -b.DY
	}
	for player, move := range moves {
		x, y := PaddleX(player), min(max(w.Paddles[player]+4*int(move), 0), Height-PaddleHeight)
		w.Paddles[player] = y
		coming := (b.DX > 0) == (player == 1)
		if coming && b.X < x+PaddleWidth && x < b.X+BallSize && b.Y < y+PaddleHeight && y < b.Y+BallSize {
			b.DX, b.DY = -b.DX, (b.Y+BallSize/2-y-PaddleHeight/2)/8
		}
	}
	switch {
	case b.X < -BallSize:
		w.Scores[1]++
		*b = serve(-1)
	case b.X > Width:
		w.Scores[0]++
		*b = serve(1)
	}
	w.Tick++
	state, _ := json.Marshal(w) // it has only numbers
	fmt.Println("treadlab-state", string(state))
}
