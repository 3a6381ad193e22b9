// Client is one player of Paddles. The up and down arrows move its paddle.
package main

import (
	"flag"
	"fmt"
	"image/color"
	"log"
	"net"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/ebitenutil"
	"github.com/hajimehoshi/ebiten/v2/vector"

	"treadlab.example/paddles/game"
)

var (
	court = color.RGBA{18, 42, 54, 255}
	line  = color.RGBA{52, 84, 98, 255}
	own   = color.RGBA{255, 196, 64, 255}
	other = color.RGBA{120, 200, 255, 255}
)

type client struct {
	name    string
	menu    menu // until it has a name
	conn    net.Conn
	updates chan game.Update
	names   [2]string
	world   game.World
	silence int // ticks since the last update
}

func main() {
	connect := flag.String("connect", "127.0.0.1:3000", "the server's address")
	name := flag.String("name", "", "your name; without it, a menu asks")
	flag.Parse()
	conn, err := net.Dial("udp", *connect)
	if err != nil {
		log.Fatal(err)
	}
	c := &client{name: *name, conn: conn, updates: make(chan game.Update, 64), world: game.New(0)}
	go c.receive()
	ebiten.SetWindowTitle("Paddles")
	ebiten.SetWindowSize(game.Width, game.Height)
	if err := ebiten.RunGame(c); err != nil {
		log.Fatal(err)
	}
}

func (c *client) receive() {
	for packet := make([]byte, 1500); ; {
		n, _ := c.conn.Read(packet) // it fails while the server is away
		if update, ok := game.Unpack[game.Update](packet[:n]); ok {
			c.updates <- update
		}
	}
}

func (c *client) Update() error {
	if c.name == "" {
		c.name = c.menu.update()
		return nil
	}
	for c.silence++; len(c.updates) > 0; c.silence = 0 {
		c.apply(<-c.updates)
	}
	report := game.Report{Name: c.name, Round: c.world.Round, Tick: c.world.Tick}
	if ebiten.IsKeyPressed(ebiten.KeyArrowUp) {
		report.Move--
	}
	if ebiten.IsKeyPressed(ebiten.KeyArrowDown) {
		report.Move++
	}
	_, _ = c.conn.Write(game.Pack(report)) // likewise
	return nil
}

func (c *client) apply(u game.Update) {
	if c.names = u.Names; u.Round != c.world.Round {
		c.world = game.New(u.Round)
	}
	for i, moves := range u.Moves {
		if u.From+i == c.world.Tick {
			c.world.Step(moves)
		}
	}
}

func (c *client) Draw(screen *ebiten.Image) {
	box := func(x, y, w, h int, colour color.Color) {
		vector.FillRect(screen, float32(x), float32(y), float32(w), float32(h), colour, false)
	}
	say := func(text string, x, y int) { ebitenutil.DebugPrintAt(screen, text, x-3*len(text), y) }
	screen.Fill(court)
	if c.name == "" {
		c.menu.draw(screen)
		return
	}
	for y := 5; y < game.Height; y += 20 {
		box(game.Width/2-1, y, 2, 10, line)
	}
	for player, y := range c.world.Paddles {
		colour := other
		if c.names[player] == c.name {
			colour = own
		}
		box(game.PaddleX(player), y, game.PaddleWidth, game.PaddleHeight, colour)
		say(fmt.Sprint(c.names[player], " ", c.world.Scores[player]), game.Width/4*(1+2*player), 8)
	}
	switch {
	case c.silence > game.TPS:
		say("no word from the server", game.Width/2, game.Height/3)
	case c.world.Tick == 0:
		say("waiting for another player", game.Width/2, game.Height/3)
	default:
		box(c.world.Ball.X, c.world.Ball.Y, game.BallSize, game.BallSize, color.White)
	}
}

func (*client) Layout(_, _ int) (int, int) { return game.Width, game.Height }
