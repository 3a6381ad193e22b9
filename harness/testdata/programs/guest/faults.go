package main

import (
	"errors"
	"fmt"
	"log"
	"math/rand"
	"os"
	"strconv"
	"strings"
	"time"
)

// states prints a section 60 times a second. Its arguments are the name, the first tick and the size.
func states(args []string) {
	value := strings.Repeat("x", must(strconv.Atoi(args[2])))
	for tick := must(strconv.Atoi(args[1])); ; tick++ {
		fmt.Printf("treadlab-state {\"tick\":%d,%q:%q}\n", tick, args[0], value)
		time.Sleep(time.Second / 60)
	}
}

// giveUp ends in a way that depends on the seed.
func giveUp(args []string) {
	heads := rand.Intn(2) == 0
	word := map[bool]string{true: "save", false: "socket"}[heads]
	switch {
	case args[0] == "two places" && heads:
		log.Fatal("cannot open the save")
	case args[0] == "two places":
		log.Fatal("cannot open the socket")
	case args[0] == "one place":
		log.Fatalf("bad packet %s", word)
	case args[0] == "two errors":
		log.Fatal(errors.New(word + " is broken"))
	}
	panic("bad packet " + word)
}

// work computes, all in one turn, for as long as a file exists.
func work(args []string) {
	for _, err := os.Stat(args[0]); err == nil; _, err = os.Stat(args[0]) {
	}
	fmt.Println("done")
}
