package node

import (
	"fmt"

	"github.com/treadlab/treadlab/game/internal/lobby"
	"github.com/treadlab/treadlab/game/internal/match"
	"github.com/treadlab/treadlab/game/internal/promises"
	"github.com/treadlab/treadlab/game/internal/wire"
)

// watchTimes puts a watch on all that the match sends.
func (n *Node) watchTimes() {
	n.watch = &promises.Watch{Broken: func(promise, values string) {
		n.env.Observer.Found(match.Finding{Kind: match.Timing, Peer: n.env.Self.ID, Tick: n.Player.View.Tick, Message: fmt.Sprintf("by the protocol, %s. But %s", promise, values)})
	}}
	n.env.Send = func(route wire.Route, body wire.Body) {
		n.watch.Sent(n.now, route.Target(), body)
		n.mesh.SendBy(route, body)
	}
}

// isCurrent reports whether mail belongs to a connection that the node has now.
func (n *Node) isCurrent(mail lobby.Mail) bool {
	return n.host != nil && n.host.Knows(mail) || n.client != nil && n.client.Knows(mail)
}

func (n *Node) lookAtTimes() {
	var role promises.Role
	if n.guests = n.guests[:0]; n.host != nil {
		role, n.guests = promises.Role{Hosts: true, Epoch: n.host.Epoch(), Tick: n.host.World().Tick()}, n.host.Guests(n.guests)
	} else if n.client != nil {
		role = n.client.Role(n.now)
	}
	n.watch.Look(n.now, role, n.guests)
}
