package script

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/treadlab/treadlab/harness/internal/script/sandbox"
)

// The toy fixture: a clock, and peers that remember their options.
type (
	toyLab  struct{ now time.Duration }
	toyPeer struct {
		name    string
		options Value
	}
)

func (p *toyPeer) String() string { return p.name }

var (
	labType  = ClassOf[*toyLab]("Lab", "The test's world.")
	peerType = ClassOf[*toyPeer]("Peer", "A player.")
	share    = Share(func(text string) (float64, error) {
		number, ok := strings.CutSuffix(text, "%")
		if !ok {
			return 0, errors.New("no % at the end")
		}
		return strconv.ParseFloat(number, 64)
	})
	linkType = Alias("Link", "A preset, or settings.", OneOf(Enum("4g", "wifi"),
		Record("LinkSettings", "A way to the internet.", Opt("delay", Duration, "one way"), Opt("loss", share, "in | out"))))
	peerOptions = Record("PeerOptions", "How a peer starts.",
		Opt("link", linkType, ""), Opt("seat", OneOf(IntegerIn(0, 15), False), ""),
		Opt("size", Tuple("Size", "In pixels.", Req("w", Integer, ""), Req("h", Integer, "")), ""))

	toyAPI = NewAPI(Methods(labType, []Method[*toyLab]{
		{Name: "wait", Doc: "Lets time pass.", Params: Fields{Req("d", Duration, "how long")}, Do: func(l *toyLab, c *Call) (any, error) {
			l.now += c.Arg("d").Duration()
			return nil, nil
		}},
		{Name: "wait_until", Params: Fields{Req("fn", Function, "")}, Returns: Returns(Any, "what fn gave"), Do: func(l *toyLab, c *Call) (any, error) {
			for ; l.now < time.Minute; l.now += time.Second {
				if v, err := c.Invoke(c.Arg("fn"), l.now.Seconds()); err != nil || v.Bool() {
					return v, err
				}
			}
			return nil, errors.New("still false after 1m")
		}},
		{Name: "peer", Params: Fields{Req("name", String, ""), Opt("options", peerOptions, "")}, Returns: Returns(peerType, ""), Do: func(_ *toyLab, c *Call) (any, error) {
			return &toyPeer{c.Arg("name").String(), c.Arg("options")}, nil
		}},
		{Name: "last", Params: Fields{Rest("groups", ListOf(peerType), "")}, Returns: Fields{Opt("peer", peerType, ""), Req("counts", MapOf(Integer), "")}, Do: func(_ *toyLab, c *Call) (any, error) {
			var last *toyPeer
			counts := map[string]int{}
			for _, group := range c.Arg("groups").List() {
				for _, member := range group.List() {
					last, _ = As[*toyPeer](member)
					counts[last.name]++
				}
			}
			return Many{last, counts}, nil
		}},
		{Name: "where", Returns: Returns(String, ""), Do: func(_ *toyLab, c *Call) (any, error) { return c.Where().String(), nil }},
		{Name: "skip", Do: func(*toyLab, *Call) (any, error) { return nil, fmt.Errorf("wrapped: %w", Skip("needs virtual time")) }},
		{Name: "crash", Do: func(*toyLab, *Call) (any, error) { panic("oops") }},
		{Name: "lie", Returns: Returns(Integer, ""), Do: func(*toyLab, *Call) (any, error) { return "text", nil }},
	}), Methods(peerType, []Method[*toyPeer]{{
		Name: "tank", Params: Fields{Opt("scale", Number, "")},
		Returns: Returns(Record("Tank", "A tank.", Req("w", Number, ""), Req("delay_ms", Integer, ""), Req("loss", Number, "")), ""),
		Do: func(p *toyPeer, c *Call) (any, error) {
			link := p.options.Get("link")
			return Table{
				"w", float64(p.options.Get("size").Get("w").Int()) * Or(c.Arg("scale"), 1.0),
				"delay_ms", link.Get("delay").Duration().Milliseconds(), "loss", link.Get("loss").Float(),
			}, nil
		},
	}}))
)

// open writes text to a.lua in a new working folder, beside one module.
func open(t testing.TB, text string) (*Script, *strings.Builder) {
	t.Helper()
	t.Chdir(t.TempDir())
	const module = "return {\ncheck = function(x) assert.equal(1, x) end,\nwhere = function() return (lab:where()) end }"
	if err := errors.Join(os.WriteFile("a.lua", []byte(text), 0o644), os.WriteFile("helper.lua", []byte(module), 0o644)); err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	s := New(t.Context(), toyAPI, sandbox.Config{Sources: &sandbox.Sources{}, Path: "a.lua", Print: func(line string) { out.WriteString(line + ";") }})
	t.Cleanup(s.Close)
	return s, &out
}

// runFirst runs the first test of text.
func runFirst(t *testing.T, text string) (failure *Failure, printed string) {
	t.Helper()
	s, out := open(t, text)
	tests, failure := s.Load()
	if failure == nil {
		failure = s.Run(tests[0], &toyLab{})
	}
	return failure, out.String()
}

// expectMessages runs each body on line 2 of a test. An empty message is a pass.
func expectMessages(t *testing.T, messages map[string]string) {
	t.Helper()
	for body, want := range messages {
		got := ""
		if failure, _ := runFirst(t, "it('t', function()\n"+body+"\nend)"); failure != nil {
			got, _, _ = strings.Cut(failure.Message, "\ngoroutine ")
		}
		if want = when(want != "", "a.lua:2: "+want); got != want {
			t.Errorf("%s\n got: %s\nwant: %s", body, got, want)
		}
	}
}
