// A tiny game over TCP. Its arguments are "server" or a player's name, and then a habit.
package main

import (
	"bufio"
	"fmt"
	"log"
	"net"
	"os"
	"sync"
	"time"
)

var name, habit = os.Args[1], os.Args[2]

func show(tick int) { fmt.Printf("treadlab-state {\"tick\":%d}\n", tick) }

func main() {
	if name == "server" {
		serve()
	}
	for ; ; time.Sleep(time.Second) {
		if habit == "has a menu" {
			fmt.Scanln()
		}
		switch err := play(); habit {
		case "exits":
			log.Fatal("lost the server: ", err)
		case "panics":
			panic(err)
		case "gives up":
			time.Sleep(24 * time.Hour)
		}
	}
}

var newest int

func play() error {
	c, err := net.DialTimeout("tcp", "server:3000", 3*time.Second)
	if err != nil {
		return err
	}
	defer c.Close()
	r, last := bufio.NewReader(c), -1
	for {
		var tick int
		fmt.Fprintln(c, name)
		c.SetDeadline(time.Now().Add(3 * time.Second))
		if _, err := fmt.Fscanln(r, &tick); err != nil {
			return err
		}
		if habit == "exits unasked" && tick == 40 {
			log.Fatal("cannot draw")
		}
		if habit == "keeps its count" {
			if tick > newest {
				newest = tick
				show(tick)
			}
		} else if habit != "wraps" || tick%64 > last {
			last = tick % 64
			show(tick)
		}
	}
}

var (
	mu      sync.Mutex
	players = map[string]net.Conn{}
	seen    = map[string]bool{}
	banned  = map[string]time.Time{}
)

func serve() {
	l, err := net.Listen("tcp", ":3000")
	if err != nil {
		log.Fatal(err)
	}
	go func() {
		for {
			c, _ := l.Accept()
			go attend(c)
		}
	}()
	for tick := 1; ; tick++ {
		if time.Sleep(250 * time.Millisecond); habit == "ends" && tick > 80 {
			time.Sleep(24 * time.Hour)
		}
		mu.Lock()
		show(tick)
		for _, c := range players {
			fmt.Fprintln(c, tick)
		}
		mu.Unlock()
	}
}

func attend(c net.Conn) {
	defer c.Close()
	var player string
	r := bufio.NewReader(c)
	fmt.Fscanln(r, &player)
	mu.Lock()
	if habit == "keeps names" && players[player] != nil || habit == "admits once" && seen[player] || time.Now().Before(banned[player]) {
		mu.Unlock()
		fmt.Println("refused", player)
		return
	}
	players[player], seen[player] = c, true
	mu.Unlock()
	joined := time.Now()
	for err := error(nil); err == nil; {
		_, err = r.ReadString('\n')
	}
	mu.Lock()
	if habit != "deadlocks" {
		defer mu.Unlock()
	}
	if habit == "bans the hasty" && time.Since(joined) < time.Second {
		banned[player] = time.Now().Add(time.Minute)
	}
	if players[player] == c {
		delete(players, player)
	}
}
