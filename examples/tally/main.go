// Tally is a small game on plain UDP. Players make moves, which they send until
// the server has them. The server puts them into ticks, and every side works out
// the scores from those. Two bugs can be planted with -bug, for the lab to find.
package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"hash/crc32"
	"log"
	"maps"
	"math/rand/v2"
	"net"
	"slices"
	"strings"
	"time"
)

var (
	listen  = flag.String("listen", "", "serve at this address")
	connect = flag.String("connect", "", "play with the server at this address")
	name    = flag.String("name", "", "the player's name")
	bug     = flag.String("bug", "", "resend: a move that is sent again counts twice; order: the prize depends on a map's order")
)

const tickTime = 50 * time.Millisecond

// A message goes either way. A server has a new Round each time that it starts.
type message struct {
	Round uint32
	// From a player: the number of its latest move, and how many ticks it has.
	Player     string
	Move, Have int
	// From the server: the moves of the ticks from Have on.
	Ticks [][]string
}

type world struct {
	Round  uint32         `json:"round"`
	Tick   int            `json:"tick"`
	Scores map[string]int `json:"scores"`
	Prize  struct {
		Holder string `json:"holder"`
	} `json:"prize"`
}

// step scores a tick's moves. Every five seconds the prize goes to a leader.
func (w *world) step(movers []string) {
	w.Tick++
	for _, player := range movers {
		w.Scores[player]++
	}
	if w.Tick%100 == 0 {
		players, best := slices.Collect(maps.Keys(w.Scores)), 0
		if *bug != "order" {
			slices.Sort(players)
		}
		for _, player := range players {
			if w.Scores[player] > best {
				w.Prize.Holder, best = player, w.Scores[player]
			}
		}
	}
	state, _ := json.Marshal(w)
	fmt.Printf("treadlab-state %s\n", state)
}

type arrival struct {
	message
	from net.Addr
}

func send(conn net.PacketConn, to net.Addr, m message) {
	data, _ := json.Marshal(m)
	_, _ = conn.WriteTo(fmt.Appendf(nil, "%08x%s", crc32.ChecksumIEEE(data), data), to) // what is lost is sent again
}

func receive(conn net.PacketConn, arrivals chan<- arrival) {
	for buffer := make([]byte, 1<<16); ; {
		n, from, err := conn.ReadFrom(buffer)
		if err != nil {
			log.Fatal(err)
		}
		a, data := arrival{from: from}, buffer[min(n, 8):n]
		if strings.HasPrefix(string(buffer[:n]), fmt.Sprintf("%08x", crc32.ChecksumIEEE(data))) && json.Unmarshal(data, &a.message) == nil {
			arrivals <- a
		}
	}
}

func main() {
	flag.Parse()
	conn, err := net.ListenPacket("udp", *listen)
	if err != nil {
		log.Fatal(err)
	}
	arrivals := make(chan arrival)
	go receive(conn, arrivals)
	if *connect == "" {
		serve(conn, arrivals)
	}
	server, err := net.ResolveUDPAddr("udp", *connect)
	if err != nil {
		log.Fatal(err)
	}
	play(conn, server, arrivals)
}

func serve(conn net.PacketConn, arrivals <-chan arrival) {
	w := world{Round: rand.Uint32(), Scores: map[string]int{}}
	var ticks [][]string
	var movers []string
	latest := map[string]int{}
	for ticker := time.Tick(tickTime); ; {
		select {
		case <-ticker:
			w.step(movers)
			ticks, movers = append(ticks, movers), nil
		case a := <-arrivals:
			if a.Round != w.Round {
				a.Move, a.Have = 0, 0
			}
			// A player whose clock runs fast must wait.
			isDue := time.Duration(a.Move)*time.Second <= time.Duration(w.Tick)*tickTime
			if a.Move > latest[a.Player] && isDue || a.Move > 0 && *bug == "resend" {
				latest[a.Player], movers = a.Move, append(movers, a.Player)
			}
			send(conn, a.from, message{Round: w.Round, Move: latest[a.Player], Have: a.Have, Ticks: ticks[a.Have:min(a.Have+40, len(ticks))]})
		}
	}
}

// play makes a move each second, and sends it again every 500 ms until the server has it.
func play(conn net.PacketConn, server net.Addr, arrivals <-chan arrival) {
	var w world
	var made, taken int
	var sendAt time.Time
	for ticker, mover := time.Tick(tickTime), time.Tick(time.Second); ; {
		select {
		case <-mover:
			if made == taken && w.Round != 0 {
				made, sendAt = made+1, time.Time{}
			}
		case now := <-ticker:
			m := message{Round: w.Round, Player: *name, Have: w.Tick}
			if made > taken && now.After(sendAt) {
				m.Move, sendAt = made, now.Add(500*time.Millisecond)
			}
			send(conn, server, m)
		case a := <-arrivals:
			if a.Round != w.Round {
				w, made, taken = world{Round: a.Round, Scores: map[string]int{}}, 0, 0
				log.Printf("%s joined", *name)
			}
			taken = max(taken, a.Move)
			made = max(made, taken)
			for i, movers := range a.Ticks {
				if a.Have+i == w.Tick {
					w.step(movers)
				}
			}
			if w.Scores[*name] > made {
				log.Panicf("%s has made %d moves, and has %d points", *name, made, w.Scores[*name])
			}
		}
	}
}
