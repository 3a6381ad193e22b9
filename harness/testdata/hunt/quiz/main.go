// A game over UDP whose traffic goes on whatever happens. Its arguments are "server" or a player's name, and then a habit.
package main

import (
	"fmt"
	"log"
	"net"
	"os"
	"time"
)

var name, habit = os.Args[1], os.Args[2]

func main() {
	if name == "server" {
		serve()
	}
	c, err := net.Dial("udp", "server:3000")
	if err != nil {
		log.Fatal(err)
	}
	ask := func() {
		for range time.Tick(250 * time.Millisecond) {
			fmt.Fprintln(c, name)
		}
	}
	go ask()
	for first, last := 0, 0; ; {
		var round, score int
		buf := make([]byte, 100)
		n, _ := c.Read(buf)
		if _, err := fmt.Sscan(string(buf[:n]), &round, &score); err != nil {
			continue
		}
		if first == 0 {
			first = round
		}
		if round != last && habit == "adds timers" {
			go ask()
		}
		last = round
		switch {
		case round != first && habit == "keeps its round":
			log.Println("wrong round")
		case habit == "only complains":
			if round != first {
				log.Println("error: wrong round")
			}
		case habit == "prints in bursts" && (score%200 >= 40 || score >= 1600):
		case habit == "prints now and then" && (score%48 >= 10 || round != first):
		case score == 600 && habit == "says why":
			log.Println("the board is full")
		default:
			log.Println("score", score)
		}
	}
}

func serve() {
	c, err := net.ListenPacket("udp", ":3000")
	if err != nil {
		log.Fatal(err)
	}
	round, began, scores := time.Now().Unix(), time.Now(), map[string]int{}
	for buf := make([]byte, 100); ; {
		_, from, err := c.ReadFrom(buf)
		if err != nil {
			continue
		}
		score := scores[from.String()]
		if !(habit == "stops at 600" && score > 600 || habit == "ends" && time.Since(began) > 35*time.Second) {
			scores[from.String()]++
		}
		c.WriteTo(fmt.Appendln(nil, round, score), from)
	}
}
