package netsim

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// Settings is one direction of a link. The zero value passes everything on at
// once.
type Settings struct {
	// Delay is the mean time that a datagram takes, at most 10 minutes.
	Delay time.Duration
	// Jitter spreads the delay, as Distribution says. No datagram takes less
	// than no time, and none overtakes another because of jitter.
	Jitter       time.Duration
	Distribution Distribution

	// Loss is the share that is lost.
	Loss Share
	// Burst is the mean length of a run of losses; Loss stays the overall
	// share. With 0, each loss is independent of the last.
	Burst int

	// Duplicate is the share that arrives twice.
	Duplicate Share
	// Reorder is the share that is held back until a later datagram has
	// passed, or for 250 ms if none comes.
	Reorder Share
	// Corrupt is the share that arrives with one bit flipped.
	Corrupt Share

	// Rate is the speed of a bottleneck; 0 is none.
	Rate Rate
	// Queue is how many bytes may wait at the bottleneck, beyond which
	// newcomers are dropped; 0 is 64 KiB.
	Queue int
	// MTU is the largest payload that passes; 0 is UDP's limit of 65,507.
	MTU int
	// Trace is a bottleneck whose speed follows a recording, in place of Rate.
	Trace *Trace
	// Overhead is how many bytes of headers each datagram adds to its payload
	// at the bottleneck and in its queue. With 0 it is 32 under Trace, which is
	// what Mahimahi counts, and nothing under Rate. See also [NoOverhead].
	Overhead int
}

// NoOverhead, as [Settings.Overhead], counts payload alone even under a trace.
const NoOverhead = -1

// headerBytes is the overhead that is in force.
func (s *Settings) headerBytes() int {
	if s.Overhead == 0 && s.Trace != nil {
		return mahimahiOverhead
	}
	return max(s.Overhead, 0)
}

// Distribution is the shape of a link's jitter. Each has a mean of zero.
type Distribution uint8

// The shapes of jitter.
const (
	Uniform Distribution = iota // evenly between minus and plus Jitter
	Normal                      // a bell with Jitter as its standard deviation
	Pareto                      // rare long spikes, with Jitter as the standard deviation
)

var distributionNames = []string{"uniform", "normal", "pareto"}

// String gives the distribution's name, as [Settings.Set] reads it.
func (d Distribution) String() string {
	if int(d) < len(distributionNames) {
		return distributionNames[d]
	}
	return strconv.Itoa(int(d))
}

func parseDistribution(text string) (Distribution, error) {
	i, err := choose("distribution", text, distributionNames)
	return Distribution(i), err
}

const (
	maxDelay     = 10 * time.Minute
	maxRate      = 1000 * Gbit
	maxBurst     = 1_000_000
	maxQueue     = 1 << 30
	maxPayload   = 65_507
	defaultQueue = 64 << 10
)

// setting is one field of Settings as users write it.
type setting struct {
	name  string
	set   func(*Settings, string) error
	get   func(*Settings) string
	check func(*Settings) error
}

var settingTable = []setting{
	bounded("delay", func(s *Settings) *time.Duration { return &s.Delay }, ParseDuration, maxDelay, "0s"),
	bounded("jitter", func(s *Settings) *time.Duration { return &s.Jitter }, ParseDuration, maxDelay, "0s"),
	bounded("distribution", func(s *Settings) *Distribution { return &s.Distribution }, parseDistribution, Pareto, "uniform"),
	bounded("loss", func(s *Settings) *Share { return &s.Loss }, ParseShare, hundredPercent, "0%"),
	bounded("burst", func(s *Settings) *int { return &s.Burst }, parseRun, maxBurst, none),
	bounded("duplicate", func(s *Settings) *Share { return &s.Duplicate }, ParseShare, hundredPercent, "0%"),
	bounded("reorder", func(s *Settings) *Share { return &s.Reorder }, ParseShare, hundredPercent, "0%"),
	bounded("corrupt", func(s *Settings) *Share { return &s.Corrupt }, ParseShare, hundredPercent, "0%"),
	bounded("rate", func(s *Settings) *Rate { return &s.Rate }, parseRate, maxRate, none),
	bounded("queue", func(s *Settings) *int { return &s.Queue }, parseBytes, maxQueue, strconv.Itoa(defaultQueue)),
	bounded("mtu", func(s *Settings) *int { return &s.MTU }, parseBytes, maxPayload, none),
	{name: "trace", set: setTrace, get: getTrace, check: checkTrace},
	{name: "overhead", set: setOverhead, get: getOverhead, check: checkOverhead},
}

// bounded makes a setting whose values run from zero, written as unset, to most.
func bounded[T ~uint8 | ~int | ~int32 | ~int64](name string, field func(*Settings) *T, parse func(string) (T, error), most T, unset string) setting {
	return setting{
		name: name,
		set: func(s *Settings, text string) (err error) {
			*field(s), err = parse(text)
			return err
		},
		get: func(s *Settings) string {
			if *field(s) == 0 {
				return unset
			}
			return fmt.Sprint(*field(s))
		},
		check: func(s *Settings) error {
			switch value := *field(s); {
			case value < 0:
				return fmt.Errorf("%v is negative", value)
			case value > most:
				return fmt.Errorf("%v is more than %v", value, most)
			}
			return nil
		},
	}
}

func parseRun(text string) (int, error) {
	return parseCount(text, noUnits, "a whole number of datagrams, such as 4")
}

func parseBytes(text string) (int, error) {
	return parseCount(text, byteUnits, `a whole number of bytes, such as 1200 or "64KiB"`)
}

func setTrace(s *Settings, path string) (err error) {
	s.Trace = nil
	if !isNone(path) {
		s.Trace, err = loadTrace(path)
	}
	return err
}

func getTrace(s *Settings) string {
	if s.Trace == nil {
		return none
	}
	return s.Trace.name
}

func checkTrace(s *Settings) error {
	switch {
	case s.Trace == nil:
		return nil
	case len(s.Trace.slots) == 0:
		return errors.New("it is empty: make one with ReadTrace")
	}
	return nil
}

// auto is the text of an overhead that is not set.
const auto = "auto"

func setOverhead(s *Settings, text string) error {
	if strings.EqualFold(strings.TrimSpace(text), auto) {
		s.Overhead = 0
		return nil
	}
	bytes, err := parseCount(text, byteUnits, `a whole number of bytes, such as 28, or "auto"`)
	s.Overhead = cmp.Or(bytes, NoOverhead)
	return err
}

func getOverhead(s *Settings) string {
	if s.Overhead == 0 {
		return auto
	}
	return strconv.Itoa(s.headerBytes())
}

func checkOverhead(s *Settings) error {
	switch {
	case s.Overhead < NoOverhead:
		return fmt.Errorf("%d is negative", s.Overhead)
	case s.Overhead > maxPayload:
		return fmt.Errorf("%d is more than %d", s.Overhead, maxPayload)
	}
	return nil
}

// SettingNames lists the names that [Settings.Set] takes.
func SettingNames() []string {
	names := make([]string, len(settingTable))
	for i, row := range settingTable {
		names[i] = row.name
	}
	return names
}

// Set changes one setting from its text, such as "delay" to "30ms", "loss" to
// "2%" or "rate" to "1Mbit". Only burst, queue, mtu and overhead take a bare
// number. "trace" reads the file at the given path. "none" clears burst, rate,
// mtu and trace, and "auto" restores the default overhead. After an error, which
// names the setting, s is as it was.
func (s *Settings) Set(name, value string) error {
	i, err := choose("link setting", name, SettingNames())
	if err != nil {
		return err
	}
	row, changed := settingTable[i], *s
	err = row.set(&changed, value)
	if err == nil {
		err = row.check(&changed)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", row.name, err)
	}
	*s = changed
	return nil
}

// Values gives every setting by name, as the text that [Settings.Set] reads.
func (s Settings) Values() map[string]string {
	values := make(map[string]string, len(settingTable))
	for _, row := range settingTable {
		values[row.name] = row.get(&s)
	}
	return values
}

// String lists the settings that are in use, such as "delay 30ms, loss 2%".
func (s Settings) String() string {
	var parts []string
	for _, row := range settingTable {
		if value := row.get(&s); value != row.get(&Settings{}) {
			parts = append(parts, row.name+" "+value)
		}
	}
	if parts == nil {
		return "perfect"
	}
	return strings.Join(parts, ", ")
}

func (s Settings) validate() error {
	for _, row := range settingTable {
		if err := row.check(&s); err != nil {
			return fmt.Errorf("%s: %w", row.name, err)
		}
	}
	if s.Rate > 0 && s.Trace != nil {
		return errors.New(`rate and trace both set the bottleneck's speed: set one to "none"`)
	}
	// At least one datagram passes between two runs, which caps the share.
	if lost, kept := int64(s.Loss), int64(hundredPercent-s.Loss); s.Burst > 0 && kept > 0 && lost > int64(s.Burst)*kept {
		return fmt.Errorf(`burst: runs of %d cannot lose %v: set burst to %d or more, or to "none"`, s.Burst, s.Loss, (lost+kept-1)/kept)
	}
	return nil
}
