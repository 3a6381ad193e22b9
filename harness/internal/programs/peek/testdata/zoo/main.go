// Zoo holds a value of each kind, and plays a game in which an argument picks a tick at which it goes wrong.
package main

import (
	"fmt"
	"math"
	"os"
	"sync"
	"sync/atomic"
	"time"
)

type (
	id     int16
	point  struct{ X, Y float32 }
	entity interface{ kind() }
	base   struct {
		id     id
		health int
	}
	enemy struct {
		base
		health int
		world  *world
		at     point
	}
	wall  struct{ height uint8 }
	boxed struct{ inner *wall }
	world struct {
		sync.Mutex
		tick     int
		entities []entity
		scores   map[string]int
		boss     *enemy
		log      *os.File
		done     chan bool
		hook     func()
	}
	node struct{ next [2]*node }
)

func (*enemy) kind() {}
func (wall) kind()   {}
func (boxed) kind()  {}

var (
	state *world
	kinds struct {
		negative int8
		huge     uint64
		nan      float64
		wave     complex64
		on       bool
		text     string
		bytes    []byte
		grid     [2][2]id
		none     []int
		gaps     []*wall
		anything any
		unnamed  any
		when     time.Time
		count    atomic.Int32
		flag     atomic.Bool
		latest   atomic.Pointer[wall]
		byID     map[id]string
		byPoint  map[point]bool
		large    map[[20]int][20]int
		set      map[string]struct{}
		noMap    map[int]int
	}
	many   = map[int]int{}
	tangle *node
	// No variable has the type of this value, so DWARF may lack it.
	unnamed any = &struct {
		wall
		rows [1][]id
		held entity
	}{wall{2}, [1][]id{{5}}, wall{6}}
)

func main() {
	state = &world{scores: map[string]int{"ann": 1, "bob": 2}, log: os.Stdout, done: make(chan bool), hook: func() {}}
	state.entities = []entity{&enemy{base{7, 1}, 30, state, point{0.1, -2}}, wall{3}, boxed{&wall{4}}, nil}
	k := &kinds
	k.negative, k.huge, k.nan, k.wave, k.on, k.text, k.bytes, k.grid = -5, math.MaxUint64, math.NaN(), 1+2i, true, "é", []byte{0, 255}, [2][2]id{{1, 2}, {3, -4}}
	k.gaps, k.anything, k.when = []*wall{nil, {1}}, map[string]any{"a": []any{1.5, "b"}}, time.Now().Add(time.Hour)
	k.unnamed = unnamed
	k.count.Store(9)
	k.flag.Store(true)
	k.latest.Store(&wall{8})
	k.byID, k.byPoint = map[id]string{-1: "a", 10: "b"}, map[point]bool{{2, 0}: true, {1, 0}: false}
	k.large, k.set = map[[20]int][20]int{{19: 1}: {19: 2}}, map[string]struct{}{"in": {}}
	for i := range 5000 {
		many[i] = i * i
	}
	for i := range 2500 {
		delete(many, 2*i)
	}
	for range 40 {
		tangle = &node{[2]*node{tangle, tangle}}
	}
	fmt.Println("ready", k.when.UTC().Format(time.RFC3339Nano))
	for range time.Tick(10 * time.Millisecond) {
		if state.tick++; len(os.Args) > 1 && os.Args[1] == fmt.Sprint(state.tick) {
			state.scores["bob"]++
		}
		if state.tick%20 == 0 {
			fmt.Printf("%v %p\n", time.Now().UnixNano(), new(world))
		}
	}
}
