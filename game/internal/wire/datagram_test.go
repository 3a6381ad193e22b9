package wire

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"net/netip"
	"slices"
	"testing"

	"github.com/treadlab/treadlab/game/internal/field"
)

var somewhere = netip.MustParseAddrPort("192.0.2.1:1")

func drained(p *Port) (datagrams [][]byte) {
	p.Drain(func(_ netip.AddrPort, payload []byte) { datagrams = append(datagrams, slices.Clone(payload)) })
	return datagrams
}

func datagram(h Header, body Body) []byte {
	var p Port
	p.Send(somewhere, h, body)
	return drained(&p)[0]
}

func sample() []byte {
	return datagram(Header{1, 2, 3}, Body(nil).With(Answer, raw("hi")).With(Greet, raw{}))
}

// edited is the sample with one byte changed, under a good checksum.
func edited(at int, to byte) []byte {
	data := sample()
	data[at] = to
	return summed(data)
}

func summed(data []byte) []byte {
	sum(data)
	return data
}

func TestADatagramOfThisVersionKeepsItsBytes(t *testing.T) {
	const want = "746c559358ee0301000000000000000200000000000000030000000102006869000000"
	if got := fmt.Sprintf("%x", sample()); got != want {
		t.Errorf("the bytes are %s: a change needs a new Version", got)
	}
	h, body, err := Parse(sample())
	if got := fmt.Sprint(h, slices.Collect(body.Messages()), err); got != "{1 2 3} [{answer [104 105]} {greet []}] <nil>" {
		t.Error(got)
	}
}

func TestEachRefusalIsCountedByItsCause(t *testing.T) {
	for i, c := range []struct {
		data []byte
		want Cause
	}{
		{nil, Short},
		{sample()[:prefixSize-1], Short},
		{summed(sample()[:headerSize-1]), Short},
		{[]byte("GET / HTTP/1.1"), Foreign},
		{datagram(Header{}, Body(nil).With(Join, make(raw, MaxDatagram-headerSize-frameSize+1))), Oversize},
		{sample()[:headerSize+1], Corrupt},
		{edited(summedFrom, Version+1), OtherVersion},
		{summed(sample()[:headerSize]), Malformed},
		{edited(headerSize, byte(kinds)), Malformed},
		{edited(headerSize+1, 200), Malformed},
	} {
		var p Port
		_, body, err := p.Open(somewhere, c.data)
		p.Refuse(err)
		if body != nil || p.Stats.Refused[c.want] != 1 || p.Stats.Dropped() != 1 || p.Stats.In != (Traffic{1, len(c.data)}) {
			t.Errorf("case %d gives %v, want %v: %v", i, err, c.want, p.Stats.Refused)
		}
	}
}

// The layers above find the other causes, and count them here.
func TestRefuseCountsTheCauseInAnyError(t *testing.T) {
	var p Port
	p.Refuse(nil)
	for cause := range causes {
		p.Refuse(fmt.Errorf("wrapped: %w", cause))
		if p.Stats.Refused[cause] != 1 || p.Stats.Dropped() != int(cause)+1 || cause.Error() == "" {
			t.Fatalf("after cause %d: %v", cause, p.Stats.Refused)
		}
	}
	if p.Refuse(errors.New("other")); p.Stats.Refused[Malformed] != 2 {
		t.Error("an error with no cause was not counted")
	}
}

func TestNoFlippedBitOrCutPasses(t *testing.T) {
	for bit := range 8 * len(sample()) {
		data := sample()
		data[bit/8] ^= 1 << (bit % 8)
		if _, _, err := Parse(data); !errors.Is(err, Corrupt) && !errors.Is(err, Foreign) {
			t.Errorf("bit %d: %v", bit, err)
		}
		if _, _, err := Parse(sample()[:bit/8]); !errors.Is(err, Corrupt) && !errors.Is(err, Short) {
			t.Errorf("cut at %d: %v", bit/8, err)
		}
	}
}

func TestAnotherVersionIsToldOursOnce(t *testing.T) {
	var p Port
	theirs := edited(summedFrom, 9)
	if _, _, err := p.Open(somewhere, theirs); !errors.Is(err, OtherVersion) || VersionOf(theirs) != 9 {
		t.Fatal(err, VersionOf(theirs))
	}
	if told := drained(&p); len(told) != 1 || len(told[0]) != prefixSize || VersionOf(told[0]) != Version {
		t.Errorf("it is told %x", told)
	}
	if _, _, err := p.Open(somewhere, summed(theirs[:prefixSize])); !errors.Is(err, OtherVersion) || len(drained(&p)) != 0 {
		t.Errorf("a notice gives %v, or is answered", err)
	}
}

func TestWindowRefusesReplays(t *testing.T) {
	for _, base := range []uint32{0, 1000, math.MaxInt32 - 1, math.MaxUint32 - 1} {
		var w Window
		for _, step := range []struct {
			serial uint32
			fresh  bool
		}{
			{0, true}, {0, false}, {2, true}, {1, true}, {1, false}, {2, false}, // 1 and 2 lie either side of a wrap
			{66, true}, {3, true}, {3, false}, {2, false}, {1000, true}, {936, false}, {937, true}, {1000 + 1<<31, false},
		} {
			if w.Admit(base+step.serial) != step.fresh {
				t.Errorf("from %d, serial %d: want fresh to be %v", base, step.serial, step.fresh)
			}
		}
	}
}

func TestARouteLeadsBack(t *testing.T) {
	there := Direct(MaxHops)
	for s := Session(MaxHops - 1); s > 0; s-- {
		there = there.After(s)
	}
	back := there.Back(99)
	if back.Len() != MaxHops || back.Hop(0) != MaxHops-1 || back.Target() != 99 || back.Visits(MaxHops) || back.Back(MaxHops) != there {
		t.Errorf("%v leads back by %v", there, back)
	}
	short := Direct(5)
	if err := field.Read(field.Append(nil, &short), &back); err != nil || back != short {
		t.Errorf("read over a longer route, %v is %v: %v", short, back, err)
	}
}

func TestEveryKindHasItsOwnName(t *testing.T) {
	for k := range kinds {
		if k.String() == "" || slices.Index(KindNames[:], k.String()) != int(k) {
			t.Errorf("kind %d is %q", k, k)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(sample(), false)
	f.Add(edited(summedFrom, 2), true)
	f.Fuzz(func(t *testing.T, data []byte, mend bool) {
		if mend && len(data) >= prefixSize {
			data = summed(slices.Clone(data)) // or nothing would get past the checksum
		}
		var p Port
		h, body, err := p.Open(somewhere, data)
		if p.Stats.Out.Bytes > len(data) {
			t.Errorf("%d bytes are answered with %d", len(data), p.Stats.Out.Bytes)
		}
		var again Body
		for m := range body.Messages() {
			again = again.With(m.Kind, raw(m.Data))
		}
		if err == nil && !bytes.Equal(datagram(h, again), data) {
			t.Errorf("%x is written again as %x", data, datagram(h, again))
		}
	})
}
