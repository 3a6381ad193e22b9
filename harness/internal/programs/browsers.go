package programs

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/treadlab/treadlab/harness/internal/crash"
	"github.com/treadlab/treadlab/harness/internal/programs/browser"
	"github.com/treadlab/treadlab/harness/internal/programs/driver"
	"github.com/treadlab/treadlab/harness/internal/programs/gobuild"
	"github.com/treadlab/treadlab/harness/internal/programs/manifest"
	"github.com/treadlab/treadlab/harness/internal/programs/statelines"
	"github.com/treadlab/treadlab/harness/internal/result"
	"github.com/treadlab/treadlab/harness/internal/rig"
	"github.com/treadlab/treadlab/harness/internal/script"
	"github.com/treadlab/treadlab/harness/internal/sight"
)

// pageLimit is how long a page has to load and to answer, unless the script says.
const pageLimit = time.Minute

var urlOption = opt("url", script.String, "The page that a [browser](browser.md) opens, such as `\"http://server:8080/\"`.")

// takeURL reads that option, which is for a browser and for nothing else.
func (p *player) takeURL(option script.Value) (err error) {
	if p.program.Browser {
		p.browser.Threw = p.threw
		p.browser.URL, err = browser.ParseURL(option.String())
	} else if !option.IsNil() {
		err = fmt.Errorf("the option url is for a browser, and the program %q has no browser = true", p.program.Name)
	}
	return err
}

// A browsing is a driver whose command is Chromium, with a player's page in it.
type browsing struct {
	driver.Driver
	player *player
}

func (b browsing) Prepare(program *manifest.Program, build func(gobuild.Clock) (gobuild.Binary, error)) (driver.Machine, error) {
	command, binary, err := browser.Command(program)
	if err != nil {
		return driver.Machine{}, err
	}
	m, err := b.Driver.Prepare(command, build)
	start, p := m.Start, b.player
	m.Binary, m.Start = binary, func(l driver.Launch) (driver.Process, error) {
		process, err := p.browser.Start(start, l)
		process.Screen = reader{p.browser.Page, p}
		return process, err
	}
	return m, err
}

func (p *player) threw(e browser.Exception) {
	lines := strings.Split(e.Text, "\n")
	f := result.Finding{Kind: rig.Panic, Message: "its page has failed:" + crash.Quote(lines...), Cause: "panic at " + e.Place}
	if e.Place == "" {
		f.Cause = "panic: " + strings.Join(p.gist(lines[0]), " ")
	}
	p.Failed(f)
}

// ask runs JavaScript in the page once that has loaded, and lets time pass until it has answered.
func (p *player) ask(js string, within time.Duration) ([]byte, error) {
	if _, err := p.Process(); err != nil {
		return nil, err
	}
	var answer *browser.Answer
	page := p.browser.Page
	answered := func() (bool, error) {
		if p.Down() || p.browser.Page != page {
			return false, cmp.Or(p.Lab.Crash(), errors.New("its browser ended before it had answered"))
		}
		if answer == nil && page.Unready() == "" {
			answer = page.Evaluate(js)
		}
		return answer != nil && answer.Done, nil
	}
	_, _ = answered() // it only sends the question
	switch done, err := p.Lab.Until(within, answered); {
	case err != nil:
		return nil, err
	case done:
		return answer.JSON, answer.Err
	case answer == nil:
		return nil, fmt.Errorf("it has no page after %v: %s", within, page.Unready())
	}
	return nil, fmt.Errorf("it has not answered in %v", within)
}

// A reader is a browser's screen. It implements sight.Reader.
type reader struct {
	*browser.Page
	player *player
}

func (reader) TextActs() bool { return true }

// Text does not wait for a page to load, since its caller may have a deadline.
func (r reader) Text() (page sight.Page, err error) {
	if why := r.Unready(); why != "" {
		return page, fmt.Errorf("%s %w, since %s", r.player, rig.ErrNoWindow, why)
	}
	text, err := r.player.ask(browser.TextScript, pageLimit)
	if errors.Is(err, browser.ErrNavigated) {
		return page, fmt.Errorf("%s %w, since %w", r.player, rig.ErrNoWindow, err)
	} else if err == nil {
		err = json.Unmarshal(text, &page)
	}
	return page, err
}

var browserCalls = playerCalls{{
	Name: "eval", Doc: "Runs JavaScript in a [browser](browser.md)'s page, once that has loaded. Time passes until it has answered.",
	Params: script.Fields{
		req("js", script.String, "An expression, or statements of which the last gives the value. A promise is waited for."),
		opt("duration", script.Duration, "How long that may take. Default: 1m."),
	},
	Returns: script.Fields{opt("result", script.Any, "The value, as JSON would have it.")},
	Do: func(p *player, c *script.Call) (any, error) {
		if !p.program.Browser {
			return nil, fmt.Errorf("eval is for a browser, and the program %q has no browser = true", p.program.Name)
		}
		js := c.Arg("js").String()
		p.Remember("eval " + js)
		value, err := p.ask(js, script.Or(c.Arg("duration"), pageLimit))
		if err != nil {
			return nil, cmp.Or(p.Lab.Crash(), fmt.Errorf("%s cannot evaluate %q: %w", p, result.Clip(js, 100), err))
		}
		return statelines.ForScript(value), nil
	},
}}
