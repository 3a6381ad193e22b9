package browser

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/url"
	"strings"

	"github.com/treadlab/treadlab/harness/internal/programs/driver"
	"github.com/treadlab/treadlab/harness/internal/rig"
)

// A Page is what one run of Chromium shows. It implements driver.Screen, and holds input until it has loaded.
type Page struct {
	driver.Screen
	life  driver.Life
	owner driver.Owner
	url   *url.URL
	threw func(Exception)

	unended []byte
	lastID  int
	replies map[int]func(message)

	// tab is the session of the first window, and frame the id of its top frame.
	tab   session
	frame string
	// arrived says that the tab shows a page of the game's, and loaded that this has had its load event.
	arrived, loaded bool
	// trouble is why it shows none.
	trouble   string
	held      []rig.Input
	hasThrown bool
}

// A session is the lab's line to one window, frame or worker. The browser's own is empty.
type session string

type (
	object  = map[string]any
	message struct {
		ID             int
		SessionID      session
		Method         string
		Params, Result json.RawMessage
		Error          *struct{ Message string }
	}
)

// send passes the reply to a function, which may be nil.
func (p *Page) send(to session, method string, params object, reply func(message)) {
	p.lastID++
	text, _ := json.Marshal(struct { // it has only plain values
		ID      int     `json:"id"`
		Session session `json:"sessionId,omitempty"`
		Method  string  `json:"method"`
		Params  object  `json:"params,omitempty"`
	}{p.lastID, to, method, params})
	if err := p.life.Write(string(text) + "\x00"); err != nil {
		p.owner.Warn(err.Error())
	} else if reply != nil {
		p.replies[p.lastID] = reply
	}
}

// receive takes some of what Chromium has sent. A zero byte ends each message.
func (p *Page) receive(text []byte) {
	for {
		part, rest, ended := bytes.Cut(text, []byte{0})
		if p.unended, text = append(p.unended, part...), rest; !ended {
			return
		}
		var m message
		err := json.Unmarshal(p.unended, &m)
		p.unended = p.unended[:0]
		if reply := p.replies[m.ID]; reply != nil {
			delete(p.replies, m.ID)
			reply(m)
		} else if err == nil && m.Method != "" {
			err = p.handle(m)
		}
		if err != nil {
			p.owner.Warn(fmt.Sprint("the lab cannot read a message from its browser: ", err))
		}
	}
}

// attach has each window, frame or worker that a session starts wait until the lab listens to it.
func (p *Page) attach(s session) {
	p.send(s, "Target.setAutoAttach", object{"autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true}, nil)
}

// on decodes an event for its handler.
func on[Event any](m message, handle func(Event)) error {
	var e Event
	err := json.Unmarshal(m.Params, &e)
	if err == nil {
		handle(e)
	}
	return err
}

type (
	attachment struct {
		SessionID  session
		TargetInfo struct{ Type, TargetID string }
	}
	navigation struct {
		Frame struct{ ID, URL, UnreachableURL string }
	}
	dialog struct{ Type, Message, DefaultPrompt string }
)

func (p *Page) handle(m message) error {
	switch m.Method {
	case "Target.attachedToTarget":
		return on(m, func(a attachment) { p.listen(a, m.SessionID) })
	case "Runtime.consoleAPICalled":
		return on(m, func(c consoleCall) { p.console(c, m.SessionID) })
	case "Log.entryAdded":
		return on(m, p.complain)
	case "Runtime.exceptionThrown":
		return on(m, func(t thrown) { p.fail(t.ExceptionDetails.exception()) })
	case "Inspector.targetCrashed":
		p.fail(Exception{Text: "Its page has crashed, as when it runs out of memory."})
	case "Page.javascriptDialogOpening": // it would stop the page
		return on(m, func(d dialog) {
			p.print(d.Type + ": " + d.Message)
			p.send(m.SessionID, "Page.handleJavaScriptDialog", object{"accept": true, "promptText": d.DefaultPrompt}, nil)
		})
	case "Page.frameNavigated":
		return on(m, p.navigated)
	case "Page.loadEventFired":
		if m.SessionID == p.tab && p.arrived {
			p.hasLoaded()
		}
	}
	return nil
}

// listen turns on a new session's events. A worker lacks some, and refuses those.
func (p *Page) listen(a attachment, parent session) {
	s, kind := a.SessionID, a.TargetInfo.Type
	// A service worker is attached to the browser and to its page, and would be heard twice.
	if kind == "page" || kind == "iframe" || kind == "worker" || parent == "" && strings.HasSuffix(kind, "_worker") {
		for _, domain := range []string{"Runtime", "Log", "Page", "Inspector"} {
			p.send(s, domain+".enable", nil, nil)
		}
		p.attach(s)
	}
	p.send(s, "Runtime.runIfWaitingForDebugger", nil, func(message) {
		if kind == "page" && p.tab == "" {
			p.tab, p.frame = s, a.TargetInfo.TargetID
			p.open()
		}
	})
}

// open goes to the page. If that fails, Chromium tries again by itself.
func (p *Page) open() {
	p.send(p.tab, "Page.navigate", object{"url": p.url.String()}, func(m message) {
		var r struct{ ErrorText string }
		if m.Error != nil {
			r.ErrorText = m.Error.Message
		} else if json.Unmarshal(m.Result, &r) != nil || r.ErrorText == "" {
			return
		}
		p.trouble = fmt.Sprintf("it could not load %s: %s", p.url, r.ErrorText)
		if host := p.url.Hostname(); host == "localhost" || host == "127.0.0.1" {
			p.trouble += ". That is the browser's own machine, so put the name of the server's peer there"
		} else if strings.HasSuffix(r.ErrorText, "REFUSED") {
			p.trouble += ". Check the port. A server must also listen on all addresses, and not only on 127.0.0.1"
		}
		p.owner.Warn(p.trouble)
	})
}

func (p *Page) navigated(n navigation) {
	if n.Frame.ID == p.frame && !strings.HasPrefix(n.Frame.URL, "data:") {
		if p.arrived, p.loaded = n.Frame.UnreachableURL == "", false; p.arrived {
			p.trouble = ""
		} else if p.trouble == "" {
			p.trouble = "it could not load " + n.Frame.UnreachableURL
		}
	}
}

func (p *Page) hasLoaded() {
	for _, in := range p.held {
		if err := p.Screen.Input(in); err != nil {
			p.owner.Warn(err.Error())
		}
	}
	p.loaded, p.held = true, nil
}

// Input implements driver.Screen.
func (p *Page) Input(in rig.Input) error {
	if p.loaded {
		return p.Screen.Input(in)
	}
	p.held = append(p.held, in)
	return nil
}

// Waiting implements driver.Screen.
func (p *Page) Waiting() int { return len(p.held) + p.Screen.Waiting() }

// Opened implements driver.Screen.
func (p *Page) Opened() bool { return p.Screen.Opened() && p.loaded }

// Quit closes the browser as a person would. After SIGTERM it would lose what the page has just stored.
func (p *Page) Quit() { p.send("", "Browser.close", nil, nil) }

// Unready says why the page cannot be asked anything yet, or is empty.
func (p *Page) Unready() string {
	switch {
	case p.loaded:
		return ""
	case p.trouble != "":
		return p.trouble
	}
	return fmt.Sprintf("it is still loading %s", p.url)
}
