package rig

import (
	"fmt"

	"github.com/treadlab/treadlab/harness/internal/script"
)

// Kill ends the process with no word to anyone.
func (p *Peer) Kill() error {
	process, err := p.Process()
	if err != nil {
		return err
	}
	process.Kill()
	p.process = nil
	p.Fault("killed")
	p.Lab.observe()
	return nil
}

// Restart runs a new process with the same identity, in place of any that runs.
func (p *Peer) Restart() error {
	if p.process != nil {
		if err := p.Kill(); err != nil {
			return err
		}
	}
	p.Fault("restarted")
	p.Generation++
	return p.start()
}

func (p *Peer) leave() error {
	process, err := p.Process()
	switch {
	case err != nil:
		return err
	case p.Frozen():
		return fmt.Errorf("%s is frozen, so it cannot say goodbye; wait, or kill it", p)
	case process.Leave():
		p.process = nil
	}
	p.left = true
	p.Fault("left")
	return nil
}

func (p *Peer) rebind() error {
	p.Fault("a new address")
	p.Rebinds++
	return p.Machine.Rebind()
}

func plainly(do func(*Peer) error) func(*Peer, *script.Call) (any, error) {
	return func(p *Peer, _ *script.Call) (any, error) { return nil, do(p) }
}

var faultCalls = calls{
	{
		Name: "set_link", Doc: "Gives it a new link in place of the old one. `{}` is a perfect one.", Params: params{req("link", linkType, "")},
		Do: func(p *Peer, c *script.Call) (any, error) {
			link, err := linkOf(p.Lab, c.Arg("link"))
			if err == nil {
				err = p.Machine.SetLink(link)
			}
			if err == nil {
				p.Link = link
				p.announce("link: " + link.String()) // the digest has its effect; its text may hold a path
			}
			return nil, err
		},
	},
	{Name: "rebind", Doc: "Gives it a new public address.", Do: plainly((*Peer).rebind)},
	{Name: "kill", Doc: "Ends its process as SIGKILL does.", Do: plainly((*Peer).Kill)},
	{Name: "restart", Doc: "Starts a new process with the same identity, after killing any that runs.", Do: plainly((*Peer).Restart)},
	{Name: "leave", Doc: "Ends its process politely. A tank gives its seat to a bot, and a program gets SIGTERM.", Do: plainly((*Peer).leave)},
	{
		Name: "freeze", Doc: "Stops its process as SIGSTOP does, and returns at once. Input and up to 256 datagrams wait for it.",
		Params: params{req("duration", script.Duration, "")},
		Do: func(p *Peer, c *script.Call) (any, error) {
			process, err := p.Process()
			if err != nil {
				return nil, err
			}
			p.Fault(fmt.Sprintf("frozen for %v", c.Arg("duration").Duration()))
			return nil, process.Freeze(c.Arg("duration").Duration())
		},
	},
}
