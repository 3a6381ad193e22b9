package sim

import (
	"math"
	"math/bits"
	"slices"
)

// A Planner finds routes. The zero value is ready, and keeps its buffers from
// one search to the next.
type Planner struct {
	nodes  *[MapSize * MapSize]node
	search uint16 // a node of another search is as good as cleared
	open   []uint64
	path   []Tile
	route  []Tile
	spare  []Tile // room for routes to come, so that one allocation serves many

	m       *Map
	prices  [32]int32 // of crossing each terrain, then if covered, if mined, and if both; 0 if impassable
	mined   tileSet
	covered tileSet // by a hostile pillbox
	ring    disc    // that a pillbox covers
}

type node struct {
	cost   int32
	search uint16
	step   uint8 // the index in steps by which it was reached
	closed bool
}

// The extra cost of a tile, in tiles of grass.
const (
	coveredCost = 3
	minedCost   = 60
)

var steps = [8]Tile{{1, 0}, {0, 1}, {-1, 0}, {0, -1}, {1, 1}, {-1, 1}, {-1, -1}, {1, -1}}

// Steer does to a hull what a move or halt order would, from what its seat
// knows, and returns "" or why the order is refused. Other orders do nothing.
func (p *Planner) Steer(h *Hull, o Order, v *View, m *Map, s *Settings) string {
	if o.Kind != OrderMove && o.Kind != OrderHalt {
		return ""
	}
	why := objection(&o, v, m, s)
	switch {
	case why != "":
	case o.Kind == OrderHalt:
		h.stop()
	default:
		why = p.plan(h, o.At.Tile(), v, m, s)
	}
	return explain(&o, v, m, why)
}

func (p *Planner) plan(h *Hull, goal Tile, v *View, m *Map, s *Settings) string {
	start := h.At.Clamp().Tile()
	p.survey(goal, v, m, s)
	if !p.find(start, goal) {
		return noRoute
	}
	p.trace(start, goal)
	p.straighten(h.At.Clamp())
	if len(p.route) > maxRoute {
		return "the way there winds too much; go part of it first"
	}
	if len(p.spare) < len(p.route) {
		p.spare = make([]Tile, 16*maxRoute)
	}
	n := copy(p.spare, p.route)
	h.Route, p.spare = p.spare[:n:n], p.spare[n:]
	return ""
}

// survey prices the map. A pillbox that covers the goal cannot be avoided, and
// is left out so that the search does not try.
func (p *Planner) survey(goal Tile, v *View, m *Map, s *Settings) {
	p.m, p.mined, p.covered = m, tileSet{}, tileSet{}
	for t := Grass; t <= Wall; t++ {
		if t.Passable() {
			p.prices[t] = 400_000 / int32(s.Rules.TopSpeed(t))
			covered, mined := coveredCost*p.prices[Grass], minedCost*p.prices[Grass]
			p.prices[8+t], p.prices[16+t], p.prices[24+t] = p.prices[t]+covered, p.prices[t]+mined, p.prices[t]+covered+mined
		}
	}
	for _, mine := range v.Mines {
		if !s.Allied(v.Seat, mine.Owner) {
			p.mined.add(mine.At)
		}
	}
	p.ring = discOf(s.Rules.PillboxRange+OneTile/2, p.ring)
	for _, box := range v.Pillboxes {
		if box.Health > 0 && !s.Allied(v.Seat, box.Owner) && !Within(box.At.Centre(), goal.Centre(), s.Rules.PillboxRange) {
			p.covered.addDisc(box.At, p.ring)
		}
	}
}

// price is the cost of crossing a tile, or 0 if a tank cannot.
func (p *Planner) price(t Tile) int32 {
	if !t.OnMap() {
		return 0
	}
	return p.priceAt(t.index())
}

func (p *Planner) priceAt(i uint16) int32 {
	return p.prices[p.m[i]&7|p.covered.bit(i)<<3|p.mined.bit(i)<<4]
}

// find is A*. It closes each tile at most once, and guesses that the rest of the
// way is a quarter slower than grass, which gives up a little road for a far
// smaller search.
func (p *Planner) find(start, goal Tile) bool {
	if p.search++; p.nodes == nil || p.search == 0 {
		p.nodes, p.search = new([MapSize * MapSize]node), 1
	}
	p.nodes[start.index()] = node{search: p.search}
	for next := uint64(start.index()); next != noKey || len(p.open) > 0; {
		// The best of a tile's neighbours is most often the best of all, and then never enters the heap.
		if len(p.open) > 0 && p.open[0] < next {
			p.push(next)
			next = p.pop()
		}
		at := tileAt(uint16(next))
		if next = noKey; at == goal {
			p.open = p.open[:0] // or the leak check would count what is left over
			return true
		}
		if n := &p.nodes[at.index()]; !n.closed {
			n.closed = true
			next = p.expand(at, n.cost, goal)
		}
	}
	return false
}

const noKey = math.MaxUint64

// expand opens a tile's neighbours, but for the best, whose key it gives.
func (p *Planner) expand(at Tile, sofar int32, goal Tile) (best uint64) {
	// Which neighbours get a cheaper way is a coin toss, so they are first picked without a branch.
	var costs [8]int32
	var better uint
	nodes, search, here := p.nodes, p.search, at.index()
	offer := func(i int, to uint16, cost int32) {
		known := nodes[to].cost | -int32(nodes[to].search^search)>>31&math.MaxInt32 // the most, if it is of another search
		costs[i&7] = cost
		better |= uint(uint32(-cost&(sofar+cost-known))>>31) << (i & 7)
	}
	for i := range 4 {
		if to := (Tile{at.X + steps[i].X, at.Y + steps[i].Y}); to.OnMap() {
			offer(i, to.index(), p.priceAt(to.index()))
		}
	}
	for i := 4; i < 8; i++ {
		if min(costs[i-4], costs[(i-3)%4]) != 0 { // a diagonal step needs both of the tiles that it passes between
			to := (here + steps[i].index()) % (MapSize * MapSize)
			offer(i, to, diagonal(p.priceAt(to)))
		}
	}
	best = noKey
	for grass := p.prices[Grass]; better != 0; better &= better - 1 {
		i := bits.TrailingZeros(better) & 7
		to, cost := Tile{at.X + steps[i].X, at.Y + steps[i].Y}, sofar+costs[i]
		n := &p.nodes[to.index()]
		if n.search == p.search && n.closed {
			continue
		}
		*n = node{cost: cost, search: p.search, step: uint8(i)}
		dx, dy := abs(goal.X-to.X), abs(goal.Y-to.Y)
		rest := min(dx, dy)*diagonal(grass) + abs(dx-dy)*grass
		key := uint64(cost+rest+rest/4)<<32 | uint64(dx+dy)<<16 | uint64(to.index())
		_, less := bits.Sub64(key, best, 0)
		swap := (key ^ best) & -less
		best ^= swap
		p.push(key ^ swap)
	}
	return best
}

func diagonal(cost int32) int32 { return cost * 181 >> 7 }

// push and pop keep a binary heap of bare keys: container/heap would allocate
// for each one.
func (p *Planner) push(key uint64) {
	if key == noKey {
		return
	}
	p.open = append(p.open, key)
	i := len(p.open) - 1
	for ; i > 0 && p.open[(i-1)/2] > key; i = (i - 1) / 2 {
		p.open[i] = p.open[(i-1)/2]
	}
	p.open[i] = key
}

func (p *Planner) pop() uint64 {
	heap := p.open
	least, last, i := heap[0], len(heap)-1, 0
	for child := 1; child < last; child = 2*i + 1 {
		// The lesser child is a coin toss, so it is chosen without a branch. The
		// last key stands in for a missing one, and then ends the loop.
		_, right := bits.Sub64(heap[child+1], heap[child], 0)
		child += int(right)
		if heap[last] <= heap[child] {
			break
		}
		heap[i], i = heap[child], child
	}
	heap[i], p.open = heap[last], heap[:last]
	return least
}

// trace lists the first step of the path found, its bends and its end.
func (p *Planner) trace(start, goal Tile) {
	p.path = append(p.path[:0], goal)
	for at := goal; at != start; {
		step := p.nodes[at.index()].step
		before := Tile{at.X - steps[step].X, at.Y - steps[step].Y}
		switch {
		case before == start && at != p.path[len(p.path)-1]:
			p.path = append(p.path, at)
		case before != start && p.nodes[before.index()].step != step:
			p.path = append(p.path, before)
		}
		at = before
	}
	slices.Reverse(p.path)
}

// straighten leaves out each bend that a straight line passes at no more cost.
func (p *Planner) straighten(from Point) {
	p.route = p.route[:0]
	spent := int32(0)
	for i, bend := range p.path {
		if i+1 < len(p.path) && p.shortcut(from, p.path[i+1].Centre(), p.nodes[p.path[i+1].index()].cost-spent) {
			continue
		}
		p.route = append(p.route, bend)
		from, spent = bend.Centre(), p.nodes[bend.index()].cost
	}
}

// shortcut reports whether a line is clear on both sides and within a budget.
func (p *Planner) shortcut(from, to Point, budget int32) bool {
	const stride, clearance = OneTile / 2, 400
	length, heading := Distance(from, to), Bearing(from, to)
	side := Point{}.Along(heading+quarterTurn, clearance)
	clear := func(t Tile) bool { return p.m.At(t).Passable() && !p.mined.has(t) }
	left := int64(budget+p.prices[Grass]) * int64(OneTile)
	for gone := stride / 2; gone < length; gone += stride {
		at := from.Along(heading, gone)
		left -= int64(p.price(at.Tile())) * int64(stride)
		if left < 0 || !clear(at.Tile()) ||
			!clear(Point{at.X + side.X, at.Y + side.Y}.Tile()) || !clear(Point{at.X - side.X, at.Y - side.Y}.Tile()) {
			return false
		}
	}
	return true
}

// reachable reports whether any route joins two tiles, for far less than it
// costs to find the best. It searches from the goal, as a place that is cut off
// is most often small.
func reachable(m *Map, start, goal Tile) bool {
	var seen tileSet
	stack := append(make([]uint16, 0, 1024), goal.index())
	for len(stack) > 0 {
		at := tileAt(stack[len(stack)-1])
		stack = stack[:len(stack)-1]
		if abs(at.X-start.X)+abs(at.Y-start.Y) <= 1 {
			return true
		}
		toward := int(Bearing(at.Centre(), start.Centre())+quarterTurn/2) / int(quarterTurn)
		for _, turn := range [...]int{2, 1, 3, 0} {
			d := steps[(toward+turn)%4]
			if to := (Tile{at.X + d.X, at.Y + d.Y}); m.At(to).Passable() && !seen.has(to) {
				seen.add(to)
				stack = append(stack, to.index())
			}
		}
	}
	return false
}
