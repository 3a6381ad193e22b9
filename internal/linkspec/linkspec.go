// Package linkspec describes netsim's link settings to users, for the flags of
// `treadlab proxy` and for the tables of scripts alike.
package linkspec

import "strings"

// A Setting is one of netsim.SettingNames.
type Setting struct {
	Name string
	// Usage has the type of its value in backquotes, as a flag's does.
	Usage string
}

// Settings lists them all, in netsim's order.
var Settings = []Setting{
	{"delay", "the `TIME` that each datagram takes, such as 30ms"},
	{"jitter", "the `TIME` by which the delay varies; that never reorders by itself"},
	{"distribution", "the jitter's `SHAPE`: uniform (the default), normal or pareto"},
	{"loss", "the `SHARE` of datagrams that is lost, such as 2%"},
	{"burst", "the mean `NUMBER` of losses in a run, at the same overall share"},
	{"duplicate", "the `SHARE` that is delivered twice"},
	{"reorder", "the `SHARE` that is delivered after a later datagram"},
	{"corrupt", "the `SHARE` in which one bit is flipped"},
	{"rate", "the `RATE` of payload that the bottleneck carries, such as 1Mbit"},
	{"queue", "the `SIZE` of the bottleneck's queue, as 25000 or 32KiB (default: 64KiB)"},
	{"mtu", "the `NUMBER` of bytes in the largest payload that passes"},
	{"trace", "a Mahimahi capacity trace `FILE`, in place of a rate"},
	{"overhead", "the `BYTES` of headers that each datagram adds at the bottleneck (default: 32 under a trace, else 0)"},
}

// Type is the word in backquotes.
func (s Setting) Type() string { return strings.Split(s.Usage, "`")[1] }

// Doc is the usage as a sentence.
func (s Setting) Doc() string {
	text := strings.Replace(s.Usage, "`"+s.Type()+"`", strings.ToLower(s.Type()), 1)
	return strings.ToUpper(text[:1]) + text[1:] + "."
}
