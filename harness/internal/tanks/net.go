package tanks

import (
	"time"

	"github.com/treadlab/treadlab/harness/internal/lua/script"
)

var netType = script.Record("Net", "A process's figures, as its HUD has them.",
	req("rtt_ms", script.Integer, "The round trip to the host; 0 on the host."),
	req("sent", script.Integer, "Datagrams."), req("received", script.Integer, ""),
	req("dropped", script.Integer, "Datagrams that it refused."), req("dropped_by_cause", script.MapOf(script.Integer), ""),
	req("bytes_in", script.Integer, "Of UDP payload."), req("bytes_out", script.Integer, ""),
	req("by_message", script.MapOf(script.Record("Flow", "The counts of one message.", script.Counts("sent", "received", "bytes_in", "bytes_out")...)), "By its name in the protocol."),
	req("superseded", script.Integer, "Snapshots that came late, or never whole."), req("unsent", script.Integer, "Datagrams that had no link to leave by."),
	req("lead", script.Integer, "How many ticks its tank is drawn ahead of the newest snapshot."),
	req("in_flight", script.Integer, "Orders that the host has yet to answer."),
	req("checked", script.Integer, "Prediction checks."), req("mismatches", script.Integer, "Those that failed."),
	req("hashes_compared", script.Integer, "Checkpoints held against the host's."),
	req("relayed", script.Bool, "Whether it plays through another peer."),
)

var netCalls = playerCalls{
	{
		Name: "net", Doc: "Its figures since this process began.", Returns: returns(netType, ""),
		Do: query(func(p *player, _ *script.Call) (any, error) {
			n, t := netOf(p), trafficOf(p)
			byMessage, dropped := map[string]script.Table{}, 0
			for name, f := range t.ByMessage { // Any order: it fills a map.
				byMessage[name] = script.Table{"sent", f.Sent, "received", f.Received, "bytes_in", f.BytesIn, "bytes_out", f.BytesOut}
			}
			for _, count := range t.Refused { // Any order: it is a sum.
				dropped += count
			}
			return script.Table{"rtt_ms", n.RTT.Round(time.Millisecond).Milliseconds(), "sent", t.Sent, "received", t.Received,
				"dropped", dropped, "dropped_by_cause", t.Refused, "bytes_in", t.BytesIn, "bytes_out", t.BytesOut, "by_message", byMessage,
				"superseded", t.Superseded, "unsent", t.Unsent, "lead", n.Lead, "in_flight", n.InFlight,
				"checked", n.Checked, "mismatches", n.Mismatches, "hashes_compared", n.Compared, "relayed", n.Relayed}, nil
		}),
	},
}
