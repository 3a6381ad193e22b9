package netsim

import (
	"testing"
	"time"
)

func TestSetReadsWhatPeopleWrite(t *testing.T) {
	for _, c := range []struct {
		name, value string
		want        Settings
	}{
		{"delay", "30ms", Settings{Delay: 30 * ms}},
		{"Delay", " 1m 30 S ", Settings{Delay: 90 * time.Second}},
		{"delay", "0", Settings{}},
		{"jitter", "250µs", Settings{Jitter: ms / 4}},
		{"distribution", "Pareto", Settings{Distribution: Pareto}},
		{"loss", "0.07 %", Settings{Loss: 700}},
		{"loss", "100%", Settings{Loss: 100 * Percent}},
		{"burst", "4", Settings{Burst: 4}},
		{"duplicate", "1%", Settings{Duplicate: Percent}},
		{"reorder", ".5%", Settings{Reorder: Percent / 2}},
		{"corrupt", "0.0001%", Settings{Corrupt: 1}},
		{"rate", "1.5Mbit", Settings{Rate: 1500 * Kbit}},
		{"rate", "56 kbps", Settings{Rate: 56 * Kbit}},
		{"rate", "1Gbit/s", Settings{Rate: Gbit}},
		{"queue", "1e+06", Settings{Queue: 1_000_000}},
		{"queue", "32KiB", Settings{Queue: 32768}},
		{"mtu", "1200", Settings{MTU: 1200}},
		{"trace", "none", Settings{}},
		{"overhead", "28", Settings{Overhead: 28}},
		{"overhead", "0", Settings{Overhead: NoOverhead}},
		{"overhead", " Auto", Settings{}},
	} {
		var got Settings
		ok(t, got.Set(c.name, c.value))
		equal(t, c.name+"="+c.value, got, c.want)
	}
}

func TestSetRefuses(t *testing.T) {
	for _, c := range [][3]string{
		{"delay", "30", `delay: "30" has no unit: did you mean "30ms" or "30s"?`},
		{"delay", "-5ms", `delay: "-5ms" is negative`},
		{"delay", "-5", "is negative"},
		{"delay", "1 5ms", "is not a duration"},
		{"delay", "", "is not a duration"},
		{"delay", "11m", "more than 10m0s"},
		{"loss", "2", `did you mean "2%"?`},
		{"loss", "0.02", `did you mean "2%" or "0.02%"?`},
		{"loss", "120%", `loss: "120%" is more than 100%`},
		{"loss", "-1%", "is negative"},
		{"loss", "NaN%", "is not a share"},
		{"loss", "2,5%", "is not a share"},
		{"loss", "0.00001%", "less than the smallest share, 0.0001%"},
		{"rate", "1000000", `did you mean "1Mbit"?`},
		{"rate", "5", `did you mean "5Mbit" or "5kbit"?`},
		{"rate", "1MBps", "in bits a second"},
		{"rate", "1MB/s", "in bits a second"},
		{"rate", "0Mbit", `write "none"`},
		{"rate", "1e30Gbit", "not between"},
		{"burst", "2.5", "not a whole number"},
		{"queue", "100ms", "not a whole number of bytes"},
		{"queue", "1e30", "too large"},
		{"overhead", "-1", "is negative"},
		{"overhead", "70000", "more than 65507"},
		{"overhead", "ip", `such as 28, or "auto"`},
		{"mtu", "70000", "more than 65507"},
		{"distribution", "gauss", "the choices are uniform, normal, pareto"},
		{"dealy", "30ms", `did you mean "delay"?`},
		{"trace", "testdata/absent", "testdata/absent"},
	} {
		before := settings(t, "delay=1ms loss=1% rate=1Mbit")
		after := before
		wantError(t, after.Set(c[0], c[1]), c[2])
		equal(t, "settings after an error", after, before)
	}
}

func TestLinkSetChangesBothDirections(t *testing.T) {
	var link Link
	ok(t, link.Set("trace", "testdata/tunnel.trace"))
	ok(t, link.Set("delay", "5ms"))
	equal(t, "link", link.String(), "delay 5ms, trace testdata/tunnel.trace each way")
	equal(t, "one reading of the trace", link.Up.Trace, link.Down.Trace)
	ok(t, link.Set("trace", "none"))
	equal(t, "link", link.String(), "delay 5ms each way")
}

func TestValidate(t *testing.T) {
	both := func(s Settings) Link { return Link{s, s} }
	for want, link := range map[string]Link{
		"up: delay: -1ms is negative":        {Up: Settings{Delay: -ms}},
		"down: loss: 120% is more than 100%": {Down: Settings{Loss: 120 * Percent}},
		"distribution: 9 is more":            both(Settings{Distribution: 9}),
		"set burst to 9 or more":             both(settings(t, "loss=90% burst=4")),
		"rate and trace":                     both(settings(t, "rate=1Mbit trace=testdata/tunnel.trace")),
		"trace: it is empty":                 both(Settings{Trace: new(Trace)}),
	} {
		wantError(t, link.Validate(), want)
		_, err := newNetwork(t, 1).AddHost(HostConfig{Name: "a", Link: link})
		wantError(t, err, want)
	}
}

func TestPresets(t *testing.T) {
	for _, name := range PresetNames() {
		link, err := Preset(name)
		ok(t, err)
		ok(t, link.Validate())
	}
	link, err := Preset("4G")
	ok(t, err)
	equal(t, "4g", link.String(), "delay 100ms, jitter 20ms, loss 4% each way")
	equal(t, "no link", Link{}.String(), "perfect")
	_, err = Preset("fibre")
	wantError(t, err, `unknown link preset "fibre": did you mean "fiber"?`)
	_, err = Preset("6g")
	wantError(t, err, "lan, wifi, fiber")
}

// FuzzSet holds that whatever Set takes is valid, and is read back from Values.
func FuzzSet(f *testing.F) {
	for i, value := range []string{"1m30s", "5ms", "normal", "2.5%", "4", "1%", "0.0001%", "100%", "1.5Mbit", "64KiB", "1200", "none", "0"} {
		f.Add(uint8(i), value)
	}
	f.Fuzz(func(t *testing.T, index uint8, value string) {
		names := SettingNames()
		name := names[int(index)%len(names)]
		var first, second Settings
		if name == "trace" || first.Set(name, value) != nil {
			return
		}
		ok(t, first.validate())
		ok(t, second.Set(name, first.Values()[name]))
		equal(t, name, second.Values()[name], first.Values()[name])
	})
}
