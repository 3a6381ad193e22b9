// Server runs one match of Paddles, for the first two names that come.
package main

import (
	"flag"
	"log"
	"math/rand/v2"
	"net"
	"slices"
	"time"

	"treadlab.example/paddles/game"
)

type player struct {
	game.Report
	addr net.Addr
}

type server struct {
	conn    net.PacketConn
	world   game.World
	names   [2]string
	players []player
	moves   [][2]game.Move // of every tick so far
}

func main() {
	listen := flag.String("listen", "127.0.0.1:3000", "the address to serve at")
	flag.Parse()
	conn, err := net.ListenPacket("udp", *listen)
	if err != nil {
		log.Fatal(err)
	}
	s := &server{conn: conn, world: game.New(rand.Uint32())}
	reports, ticks := make(chan player), time.Tick(time.Second/game.TPS)
	go receive(conn, reports)
	for {
		select {
		case p := <-reports:
			s.hear(p)
		case <-ticks:
			s.tick()
		}
	}
}

func receive(conn net.PacketConn, reports chan<- player) {
	for packet := make([]byte, 1500); ; {
		n, from, err := conn.ReadFrom(packet)
		if err != nil {
			log.Fatal(err)
		}
		if report, ok := game.Unpack[game.Report](packet[:n]); ok && report.Name != "" {
			reports <- player{report, from}
		}
	}
}

func (s *server) hear(p player) {
	if p.Round != s.world.Round {
		p.Tick = 0
	}
	p.Tick, p.Move = min(max(p.Tick, 0), len(s.moves)), min(max(p.Move, -1), 1)
	if seat := slices.Index(s.names[:], p.Name); seat >= 0 {
		s.players[seat] = p
	} else if seat := len(s.players); seat < 2 {
		s.names[seat], s.players = p.Name, append(s.players, p)
		log.Println(p.Name, "joined")
	}
}

func (s *server) tick() {
	if len(s.players) == 2 {
		moves := [2]game.Move{s.players[0].Move, s.players[1].Move}
		s.moves = append(s.moves, moves)
		s.world.Step(moves)
	}
	for _, p := range s.players {
		update := game.Update{Names: s.names, Round: s.world.Round, From: p.Tick, Moves: s.moves[p.Tick:min(p.Tick+game.MovesPerPacket, len(s.moves))]}
		if _, err := s.conn.WriteTo(game.Pack(update), p.addr); err != nil {
			log.Println(err)
		}
	}
}
