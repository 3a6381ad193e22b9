package field

import (
	"fmt"
	"iter"
	"strconv"
	"strings"
)

// Kind says which of a node's members hold its value.
type Kind uint8

// The kinds of node.
const (
	KindGroup Kind = iota // Children, by name
	KindList              // Children, by index
	KindGrid              // Cells, each an index into Names; Text names a cell's field
	KindInt               // Int
	KindMilli             // Int, in thousandths
	KindEnum              // Int, an index into Names
	KindBool              // Int, 0 or 1
	KindBits              // Int, as 64 bits
	KindText              // Text
)

// A Node is one field of a described value. It points into that value, so use
// it before the value changes.
type Node struct {
	Name     string
	Kind     Kind
	Int      int64
	Text     string
	Names    []string
	Cells    []byte
	Children []*Node

	lo, hi int64
	set    func(int64)
}

// Describe gives v's fields as the children of a group.
func Describe(v Walkable) *Node {
	root := &Node{}
	v.Walk(&Walker{mode: describing, node: root})
	return root
}

func (w *Walker) add(n *Node) { w.node.Children = append(w.node.Children, n) }

// open starts a group or list, and returns the node to go back to.
func (w *Walker) open(name string, kind Kind) (parent *Node) {
	if w.mode == describing {
		n := &Node{Name: name, Kind: kind}
		w.add(n)
		parent, w.node = w.node, n
	}
	return parent
}

// Child returns the field of that name, or nil.
func (n *Node) Child(name string) *Node {
	for _, c := range n.Children {
		if c.Name == name {
			return c
		}
	}
	return nil
}

// Len is the number of items in a list or grid.
func (n *Node) Len() int { return len(n.Children) + len(n.Cells) }

// Item returns an item of a list, or a cell of a grid as a group of one field.
func (n *Node) Item(i int) *Node {
	if n.Kind != KindGrid {
		return n.Children[i]
	}
	cell := &Node{Name: n.Text, Kind: KindEnum, Int: int64(n.Cells[i]), Names: n.Names,
		hi: int64(len(n.Names) - 1), set: func(v int64) { n.Cells[i] = byte(v) }}
	return &Node{Children: []*Node{cell}}
}

// Leaves yields every single value below n with its path, such as
// tanks[0].armor, where path is that of n itself.
func (n *Node) Leaves(path string) iter.Seq2[string, *Node] {
	return func(yield func(string, *Node) bool) { n.leaves(path, yield) }
}

func (n *Node) leaves(path string, yield func(string, *Node) bool) bool {
	switch n.Kind {
	case KindGroup:
		for _, c := range n.Children {
			if !c.leaves(strings.TrimPrefix(path+"."+c.Name, "."), yield) {
				return false
			}
		}
	case KindList, KindGrid:
		for i := range n.Len() {
			if !n.Item(i).leaves(path+"["+strconv.Itoa(i)+"]", yield) {
				return false
			}
		}
	default:
		return yield(path, n)
	}
	return true
}

// String writes a single value as people read it, and counts a list.
func (n *Node) String() string {
	switch n.Kind {
	case KindInt:
		return strconv.FormatInt(n.Int, 10)
	case KindMilli:
		return FormatMilli(n.Int)
	case KindEnum:
		if n.Int < 0 || n.Int >= int64(len(n.Names)) {
			return strconv.FormatInt(n.Int, 10)
		}
		return n.Names[n.Int]
	case KindBool:
		return strconv.FormatBool(n.Int == 1)
	case KindBits:
		return fmt.Sprintf("%016x", uint64(n.Int))
	case KindText:
		return n.Text
	}
	return fmt.Sprintf("%d items", n.Len())
}

// FormatMilli writes thousandths as a decimal with no trailing zeros.
func FormatMilli(v int64) string {
	if v < 0 {
		return "-" + FormatMilli(-v)
	}
	s := fmt.Sprintf("%d.%03d", v/1000, v%1000)
	return strings.TrimSuffix(strings.TrimRight(s, "0"), ".")
}

// Add changes the described value itself, by delta of Int's units. A flag or
// an enum goes round; a number must stay in its range.
func (n *Node) Add(delta int64) error {
	v := n.Int + delta
	switch {
	case n.set == nil:
		return fmt.Errorf("%s is not a number", n.Name)
	case n.Kind == KindEnum || n.Kind == KindBool:
		count := n.hi + 1
		v = (v%count + count) % count
	case n.Kind != KindBits && (v < n.lo || v > n.hi):
		show := func(v int64) *Node { return &Node{Kind: n.Kind, Int: v} }
		return fmt.Errorf("%s would be %v, outside %v..%v", n.Name, show(v), show(n.lo), show(n.hi))
	}
	n.Int = v
	n.set(v)
	return nil
}
