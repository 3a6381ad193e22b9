package bindings

import (
	"errors"

	"github.com/treadlab/treadlab/game"
	"github.com/treadlab/treadlab/harness/internal/lua/script"
	"github.com/treadlab/treadlab/harness/internal/rig"
)

var tamperType = script.Record("Tamper", "A change to a witness's world, or to any client's count of its deaths.",
	opt("section", sectionType, ""),
	opt("id", script.IntegerFrom(0), "Which item of a list: by its `id` if it has one, and else by its place from 0, which for tanks is the seat. Default: the first."),
	opt("field", script.String, "Its path within the item, as `lab:world` has it. Not needed if the item has only one."),
	opt("add", script.NumberIn(-1e9, 1e9), "In the field's own unit; a flag or a kind goes round. Default: 1."),
	opt("death_count", script.IntegerIn(0, 1_000_000), "Given alone."),
)

func plainly(do func(*rig.Peer) error) func(*peer, *script.Call) (any, error) {
	return func(p *peer, _ *script.Call) (any, error) { return nil, do(p.Peer) }
}

var faultMethods = peerMethods{
	{
		Name: "set_link", Doc: "Gives it a new link in place of the old one. `{}` is a perfect one.", Params: params{req("link", linkType, "")},
		Do: func(p *peer, c *script.Call) (any, error) {
			link, err := linkOf(p.session, c.Arg("link"))
			if err != nil {
				return nil, err
			}
			return nil, p.SetLink(link)
		},
	},
	{Name: "rebind", Doc: "Gives it a new public address.", Do: plainly((*rig.Peer).Rebind)},
	{Name: "kill", Doc: "Ends its process as SIGKILL does.", Do: plainly((*rig.Peer).Kill)},
	{Name: "restart", Doc: "Starts a new process with the same identity, after killing any that runs.", Do: plainly((*rig.Peer).Restart)},
	{Name: "leave", Doc: "Ends its process politely, which gives its seat to a bot.", Do: plainly((*rig.Peer).Leave)},
	{
		Name: "freeze", Doc: "Stops its process as SIGSTOP does, and returns at once. Input and up to 256 datagrams wait for it.",
		Params: params{req("duration", script.Duration, "")},
		Do:     func(p *peer, c *script.Call) (any, error) { return nil, p.Freeze(c.Arg("duration").Duration()) },
	},
	{
		Name: "stall", Doc: "Makes it go on acknowledging events and stop applying them.", Params: params{req("stream", script.Enum("events"), "")},
		Do: plainly(func(p *rig.Peer) error { return p.Stall(true) }),
	},
	{Name: "unstall", Doc: "Ends a stall, as a restart does too.", Do: plainly(func(p *rig.Peer) error { return p.Stall(false) })},
	{
		Name: "tamper", Doc: "Changes one field of a witness's world, at the tick that the host is at now.", Params: params{req("change", tamperType, "")},
		Returns: params{opt("tick", script.Integer, "That tick; nil for a death count.")},
		Do: func(p *peer, c *script.Call) (any, error) {
			o := c.Arg("change")
			section, field, count := o.Get("section"), o.Get("field"), o.Get("death_count")
			switch {
			case !count.IsNil() && section.IsNil() && field.IsNil():
				return nil, p.SetDeathCount(count.Int())
			case !count.IsNil() || section.IsNil():
				return nil, errors.New("tamper takes a section and a field, or else death_count alone")
			}
			return p.Tamper(game.Tamper{Section: section.String(), ID: script.Or(o.Get("id"), -1), Field: field.String(), Add: script.Or(o.Get("add"), 1.0)})
		},
	},
}
