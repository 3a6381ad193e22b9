package rig

import (
	"encoding/binary"
	"fmt"
	"image"

	"github.com/treadlab/treadlab/harness/internal/trail"
	"github.com/treadlab/treadlab/netsim"
)

// HasTrail reports whether this run is to be compared with others, as one in virtual time is under --repeat.
func (l *Lab) HasTrail() bool { return l.Trail != nil && !l.realTime }

func (l *Lab) leave(peer string, kind trail.Kind, about string, data []byte) {
	if l.HasTrail() {
		l.Trail.Add(l.Now(), peer, kind, about, data)
	}
}

// Printed puts a line of the peer's output in the trail.
func (p *Peer) Printed(line []byte) { p.Lab.leave(p.Name, trail.Output, "", line) }

// Showed puts a frame that the script has taken in the trail. It may be nil.
func (p *Peer) Showed(frame *image.RGBA) {
	if l := p.Lab; l.HasTrail() && frame != nil {
		l.leave(p.Name, trail.Frame, fmt.Sprintf("%v took a frame of %d x %d", l.Where, frame.Rect.Dx(), frame.Rect.Dy()), frame.Pix)
	}
}

// trailPacket is a filter that keeps every packet. It sees each as it leaves its sender's link.
func (l *Lab) trailPacket(from, to *netsim.Host, payload []byte) bool {
	l.leave(from.Name(), trail.Packet, fmt.Sprintf("%d bytes to %s", len(payload), to.Name()), payload)
	return true
}

// trailDeliveries covers what trailPacket does not see: ports, and all that follows a game's own filter.
func (l *Lab) trailDeliveries() {
	if l.HasTrail() {
		l.leave("", trail.Delivery, "all so far", binary.LittleEndian.AppendUint64(nil, l.Network.sim.Digest()))
	}
}
