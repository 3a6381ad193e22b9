package rig

import "github.com/treadlab/treadlab/harness/internal/golden"

// ExpectFrame compares a peer's whole frame with a golden. It changes nothing, but a recording has it among its actions.
type ExpectFrame struct {
	Peer *Peer
	Name string
}

func (a ExpectFrame) Call() Call { return Call{a.Peer, "expect_frame", []any{a.Name}} }

func (a ExpectFrame) Apply(l *Lab) error {
	frame, err := a.Peer.Frame(true)
	if err == nil {
		l.FailLater(l.Recorder.ExpectFrame(a.Name, frame, golden.FrameOptions{}))
	}
	return err
}
