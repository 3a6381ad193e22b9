package rig

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/treadlab/treadlab/harness/internal/script"
	"github.com/treadlab/treadlab/netsim"
)

// A Network is a test's backend, and the cuts in it.
type Network struct {
	lab     *Lab
	backend Backend // nil until the first peer or wait
	cuts    map[[2]*Peer]bool
	capture bytes.Buffer
}

// Backend is the virtual one, unless a game has called Use.
func (n *Network) Backend() Backend {
	if n.backend == nil {
		network := netsim.New(n.lab.Seed)
		if n.lab.PCAP {
			network.Capture(&n.capture)
		}
		n.backend = virtual{network}
	}
	return n.backend
}

// Virtual is the virtual network, or nil if the test has another backend.
func (n *Network) Virtual() *netsim.Network {
	v, _ := n.Backend().(virtual)
	return v.Network
}

// Use changes the backend, before the first peer. The new one's clock goes on from the old one's.
func (n *Network) Use(b Backend) { n.backend = b }

func (n *Network) close() error {
	if n.backend == nil {
		return nil
	}
	err := n.backend.Close()
	if n.capture.Len() > 0 {
		n.lab.Recorder.Attach("network.pcap", "pcap", n.capture.Bytes())
	}
	return err
}

// IsCut reports whether what one peer sends to another is dropped.
func (n *Network) IsCut(from, to *Peer) bool { return n.cuts[[2]*Peer{from, to}] }

// HasCuts reports whether there is anything to heal.
func (n *Network) HasCuts() bool { return len(n.cuts) > 0 }

func (n *Network) partition(groups [][]*Peer) error {
	all := slices.Concat(groups...)
	for i, p := range all {
		if slices.Index(all, p) != i {
			return fmt.Errorf("%s is named twice, and a peer can be in one group only", p)
		}
	}
	for _, group := range groups {
		others := slices.DeleteFunc(slices.Clone(all), func(p *Peer) bool { return slices.Contains(group, p) })
		if err := n.cut(group, others); err != nil {
			return err
		}
	}
	return nil
}

func (n *Network) cut(from, to []*Peer) error {
	for _, a := range from {
		var names []string
		for _, b := range to {
			if a == b {
				return fmt.Errorf("%s cannot be cut off from itself", a)
			}
			n.backend.Cut(a.Machine, b.Machine)
			n.cuts[[2]*Peer{a, b}], names = true, append(names, b.Name)
		}
		a.Fault("cut off from " + strings.Join(names, ", "))
	}
	return nil
}

func (n *Network) heal() {
	for _, a := range n.lab.peers {
		if slices.ContainsFunc(n.lab.peers, func(b *Peer) bool { return n.IsCut(a, b) }) {
			a.Fault("healed")
		}
	}
	if n.HasCuts() {
		n.backend.Heal()
	}
	clear(n.cuts)
}

var groupType = script.OneOf(script.ListOf(PeerType), PeerType)

// PeerOf gives the peer in v, or nil.
func PeerOf(v script.Value) *Peer {
	p, _ := script.As[*Peer](v)
	return p
}

func groupOf(v script.Value) (group []*Peer) {
	if p := PeerOf(v); p != nil {
		return []*Peer{p}
	}
	for _, item := range v.List() {
		group = append(group, PeerOf(item))
	}
	return group
}

var networkCalls = labCalls{
	{
		Name: "partition", Doc: "Cuts the groups off from each other. Cuts add up. Tanks still reach their introducer.",
		Params: params{script.Rest("groups", groupType, "Two or more.")},
		Do: func(l *Lab, c *script.Call) (any, error) {
			var groups [][]*Peer
			for _, v := range c.Arg("groups").List() {
				groups = append(groups, groupOf(v))
			}
			if len(groups) < 2 {
				return nil, fmt.Errorf("a partition needs two groups or more, as in lab:partition({a, b}, {c}), and this has %d", len(groups))
			}
			return nil, l.Network.partition(groups)
		},
	},
	{
		Name: "cut", Doc: "Drops what some peers send to others, in that direction only.",
		Params: params{req("from", groupType, ""), req("to", groupType, "")},
		Do: func(l *Lab, c *script.Call) (any, error) {
			return nil, l.Network.cut(groupOf(c.Arg("from")), groupOf(c.Arg("to")))
		},
	},
	{
		Name: "heal", Doc: "Mends every cut.",
		Do: func(l *Lab, _ *script.Call) (any, error) {
			l.Network.heal()
			return nil, nil
		},
	},
}
