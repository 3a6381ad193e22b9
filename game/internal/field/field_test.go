package field

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"
)

var terrains = []string{"grass", "road", "sea"}

type crew struct{ Rank int32 }

func (c *crew) Walk(w *Walker) { Range(w, "rank", &c.Rank, 1, 9) }

// all has a field of each kind.
type all struct {
	N, Speed, Ground int32
	Alive            bool
	ID               uint64
	Name             string
	Blob             []byte
	Key, Tiles       [2]byte
	Chief            crew
	Crew             []crew
}

func (a *all) Walk(w *Walker) {
	Int(w, "n", &a.N)
	Milli(w, "speed", &a.Speed, -2000, 2000)
	Enum(w, "ground", &a.Ground, terrains)
	Bool(w, "alive", &a.Alive)
	Bits(w, "id", &a.ID)
	Text(w, "name", &a.Name, 4)
	Bytes(w, "blob", &a.Blob, 2)
	Array(w, "key", a.Key[:])
	Grid(w, "tiles", "terrain", a.Tiles[:], terrains)
	Group(w, "chief", &a.Chief)
	List(w, "crew", &a.Crew, 2, (*crew).Walk)
}

func sample() *all {
	return &all{-300, -1500, 2, true, 1<<63 + 1, "zoë", []byte{0xab}, [2]byte{1, 2}, [2]byte{1, 0}, crew{8}, []crew{{1}, {2}}}
}

func leaves(v Walkable) (lines []string) {
	for path, leaf := range Describe(v).Leaves("") {
		lines = append(lines, path+"="+leaf.String())
	}
	return lines
}

func TestTheBytesStayAsTheyAre(t *testing.T) {
	const want = "d704" + "b717" + "04" + "02" + "0100000000000080" + "087a6fc3ab" + "02ab" + "0102" + "0100" + "10" + "040204"
	if got := fmt.Sprintf("%x", Append(nil, sample())); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAValueReadsAsItWasWritten(t *testing.T) {
	got := &all{Name: "old", Crew: []crew{{7}}}
	for _, n := range []int32{0, 1, -1, 63, 64, -64, -65, 1 << 13, 1 << 20, 1 << 27, math.MaxInt32, math.MinInt32} {
		want := sample()
		want.N, want.Crew = n, want.Crew[:n&1+1]
		if err := Read(Append(nil, want), got); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%+v reads as %+v: %v", want, got, err)
		}
	}
	var w Walker
	data := append(Append(nil, sample()), 42)
	if rest, err := w.Next(data, got); err != nil || !bytes.Equal(rest, []byte{42}) {
		t.Errorf("the rest is %v: %v", rest, err)
	}
	if err := w.Read(data, got); err == nil || err.Error() != "1 bytes too many" {
		t.Error(err)
	}
	if n := testing.AllocsPerRun(10, func() { _, _ = w.Next(w.Append(data[:0], got), got) }); n != 0 {
		t.Errorf("a walker that is used again allocates %v times", n)
	}
}

func TestANumberOfAnyLengthIsAVarint(t *testing.T) {
	for shift := range 32 {
		for _, n := range []int32{1<<shift - 1, 1 << shift, -1 << shift, -1<<shift - 1} {
			var got int32
			want := binary.AppendVarint(nil, int64(n))
			one, many := Func(func(w *Walker) { Int(w, "n", &n) }), Func(func(w *Walker) { w.Put(n) })
			if !bytes.Equal(Append(nil, one), want) || !bytes.Equal(Append(make([]byte, 0, 9), one), want) || !bytes.Equal(Append(nil, many), want) {
				t.Errorf("%d is not written as %x", n, want)
			}
			if got := Append(nil, Func(func(w *Walker) { w.Put(slices.Repeat([]int32{n}, 29)...) })); !bytes.Equal(got, bytes.Repeat(want, 29)) {
				t.Errorf("a run of %d is written as %x", n, got)
			}
			if rest, err := new(Walker).Next(append(want, 0x81, 0x81), Func(func(w *Walker) { Int(w, "n", &got) })); got != n || len(rest) != 2 || err != nil {
				t.Errorf("%d reads as %d and leaves %x: %v", n, got, rest, err)
			}
			if cut := append(want, 0, 0, 0, 0)[:len(want)-1]; Read(cut, Func(func(w *Walker) { Int(w, "n", &got) })) == nil {
				t.Errorf("%d reads as %d without its last byte", n, got)
			}
		}
	}
}

func TestAMemoWritesReadsAndRefusesAsAListDoes(t *testing.T) {
	var writer, reader Memo[crew]
	for _, crews := range [][]crew{{{1}, {2}}, {{1}, {3}}, {{1}, {10}}, {{1}, {10}}, {{3}}, {}, {{3}, {3}}} {
		var got []crew
		data := Append(nil, Func(func(w *Walker) { writer.List(w, "crew", &crews, 2, (*crew).Walk) }))
		if want := Append(nil, Func(func(w *Walker) { List(w, "crew", &crews, 2, (*crew).Walk) })); !bytes.Equal(data, want) {
			t.Errorf("%v is written as %x, not %x", crews, data, want)
		}
		err := Read(data, Func(func(w *Walker) { reader.List(w, "crew", &got, 2, (*crew).Walk) }))
		if (err != nil) != slices.Contains(crews, crew{10}) || err == nil && !slices.Equal(got, crews) {
			t.Errorf("%v reads as %v: %v", crews, got, err)
		}
	}
}

func TestWhatIsPastALimitIsRefusedByName(t *testing.T) {
	for want, spoil := range map[string]func(*all){
		"speed: 2001 is outside -2000..2000": func(a *all) { a.Speed = 2001 },
		"ground: 3 is outside 0..2":          func(a *all) { a.Ground = 3 },
		"ground: -1 is outside 0..2":         func(a *all) { a.Ground = -1 },
		"name: 5 is outside 0..4":            func(a *all) { a.Name = "12345" },
		"blob: 3 is outside 0..2":            func(a *all) { a.Blob = make([]byte, 3) },
		"tiles: no terrain has the number 3": func(a *all) { a.Tiles[1] = 3 },
		"rank: 0 is outside 1..9":            func(a *all) { a.Crew[1].Rank = 0 },
		"crew: 3 is outside 0..2":            func(a *all) { a.Crew = append(a.Crew, crew{1}) },
	} {
		bad := sample()
		spoil(bad)
		if err := Read(Append(nil, bad), new(all)); err == nil || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	if err := Read([]byte{0x80, 0x80, 0x80, 0x80, 0x10}, new(all)); err == nil || !strings.HasPrefix(err.Error(), "n: 2147483648 is outside") {
		t.Error(err)
	}
}

func TestAShortInputClaimsNoLongList(t *testing.T) {
	var items []crew
	list := Func(func(w *Walker) { List(w, "crew", &items, math.MaxInt32, (*crew).Walk) })
	if err := Read([]byte{0xfe, 0xff, 0xff, 0x7f}, list); err == nil || cap(items) > 4 {
		t.Errorf("room for %d items: %v", cap(items), err)
	}
}

func TestEveryCutIsRefusedAndLeavesNothingOld(t *testing.T) {
	data := Append(nil, sample())
	for n := range data {
		used, fresh := sample(), new(all)
		if Read(data[:n], used) == nil || Read(data[:n], fresh) == nil || !reflect.DeepEqual(leaves(used), leaves(fresh)) {
			t.Errorf("cut at %d, it reads as %v or %v", n, leaves(used), leaves(fresh))
		}
	}
}

func TestDescribeNamesEveryLeaf(t *testing.T) {
	const want = "n=-300 speed=-1.5 ground=sea alive=true id=8000000000000001 name=zoë blob=ab key=0102 " +
		"tiles[0].terrain=road tiles[1].terrain=grass chief.rank=8 crew[0].rank=1 crew[1].rank=2"
	if got := strings.Join(leaves(sample()), " "); got != want {
		t.Error(got)
	}
	if root := Describe(sample()); root.Child("crew").String() != "2 items" || root.Child("nobody") != nil {
		t.Error("Child finds the wrong fields")
	}
	for v, want := range map[int64]string{0: "0", 1: "0.001", -50: "-0.05", 10_000: "10", 1250: "1.25"} {
		if got := FormatMilli(v); got != want {
			t.Errorf("%d thousandths are %s", v, got)
		}
	}
}

// A diff of a world that has gone wrong must be able to show it.
func TestAnEnumWithNoNameShowsItsNumber(t *testing.T) {
	for _, n := range []int32{-1, 3} {
		if got := Describe(&all{Ground: n}).Child("ground").String(); got != fmt.Sprint(n) {
			t.Errorf("%d shows as %s", n, got)
		}
	}
}

func TestAddChangesTheValueItself(t *testing.T) {
	a := sample()
	var refused []string
	for _, leaf := range Describe(a).Leaves("") {
		if err := leaf.Add(1); err != nil {
			refused = append(refused, err.Error())
		}
	}
	want := &all{-299, -1499, 0, false, 1<<63 + 2, "zoë", []byte{0xab}, [2]byte{1, 2}, [2]byte{2, 1}, crew{9}, []crew{{2}, {3}}}
	if !reflect.DeepEqual(a, want) || fmt.Sprint(refused) != "[name is not a number blob is not a number key is not a number]" {
		t.Errorf("%+v, and refused: %v", a, refused)
	}
	if err := Describe(a).Child("speed").Add(-1000); err == nil || err.Error() != "speed would be -2.499, outside -2..2" || a.Speed != -1499 {
		t.Error(err, a.Speed)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(Append(nil, sample()))
	f.Fuzz(func(t *testing.T, data []byte) {
		// Even after a refusal every field is in its range, so it reads back.
		got, again := sample(), new(all)
		err := Read(data, got)
		written := Append(nil, got)
		if Read(written, again) != nil || !reflect.DeepEqual(leaves(got), leaves(again)) || err == nil && len(written) > len(data) {
			t.Errorf("%x reads as %v, and then as %v", data, leaves(got), leaves(again))
		}
	})
}
