package report_test

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

var screenshots = flag.String("screenshots", "", "save pictures of the report's page in this folder")

// WebDriver's codes for keys that type nothing.
const (
	keyTab   = "\ue004"
	keyEnter = "\ue007"
	keyUp    = "\ue013"
	keyRight = "\ue014"
	keyDown  = "\ue015"
	keyHome  = "\ue011"
)

// tab is a report open in the browser. A console message, an exception or a
// request that leaves the report's folder fails its test.
type tab struct {
	testing.TB
	*browser
	context, page string
}

func open(t testing.TB, b *browser, dir string, width, height int) tab {
	folder := (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(dir), "/") + "/"}).String()
	return openURL(t, b, folder, width, height)
}

func openURL(t testing.TB, b *browser, folder string, width, height int) tab {
	var created struct{ Context string }
	must(t, b.call("browsingContext.create", object{"type": "tab"}, &created))
	p := tab{t, b, created.Context, folder + "index.html"}
	t.Cleanup(func() {
		p.do("browsingContext.close", object{})
		requests := 0
		for _, event := range b.events {
			var e struct {
				Context, Text string
				Source        struct{ Context string }
				Request       struct{ URL string }
			}
			must(t, json.Unmarshal(event.Params, &e))
			if e.Context == p.context {
				requests++
			}
			if e.Source.Context == p.context || e.Context == p.context && !strings.HasPrefix(e.Request.URL, folder) && !strings.HasPrefix(e.Request.URL, "data:") {
				t.Errorf("%s: %s%s", event.Method, e.Text, e.Request.URL)
			}
		}
		if requests == 0 {
			t.Error("the browser told of no request, so it would not tell of a wrong one")
		}
	})
	if *screenshots == "" {
		height = 800 // a tall window is slow to draw in software
	}
	p.do("browsingContext.setViewport", object{"viewport": object{"width": width, "height": height}})
	p.visit("")
	return p
}

func (p tab) do(method string, params object) {
	p.Helper()
	params["context"] = p.context
	must(p, p.call(method, params, new(object)))
}

// visit loads the page anew.
func (p tab) visit(hash string) {
	p.Helper()
	p.do("browsingContext.navigate", object{"url": "about:blank", "wait": "complete"})
	p.do("browsingContext.navigate", object{"url": p.page + hash, "wait": "complete"})
}

// evaluate gives a JavaScript expression as a string. In it, $ and $$ are as in a browser's console.
func (p tab) evaluate(expression string) (string, error) {
	var r struct {
		Result           struct{ Value string }
		ExceptionDetails *struct{ Text string }
	}
	err := p.call("script.evaluate", object{"target": object{"context": p.context}, "awaitPromise": false,
		"expression": "(($, $$) => String(" + expression + "))(s => document.querySelector(s), s => [...document.querySelectorAll(s)])"}, &r)
	if r.ExceptionDetails != nil {
		err = errors.New(r.ExceptionDetails.Text)
	}
	return r.Result.Value, err
}

func (p tab) get(expression string) string {
	p.Helper()
	text, err := p.evaluate(expression)
	must(p, err)
	return text
}

func (p tab) keys(text string) {
	p.Helper()
	var actions []object
	for _, key := range text {
		actions = append(actions, object{"type": "keyDown", "value": string(key)}, object{"type": "keyUp", "value": string(key)})
	}
	p.do("input.performActions", object{"actions": []object{{"type": "key", "id": "keys", "actions": actions}}})
}

func (p tab) typeIn(selector, text string) {
	p.Helper()
	p.get(fmt.Sprintf("$(%q).focus()", selector))
	p.keys(text)
}

// moveTo is the action that puts a pointer at a share of an element's width.
func (p tab) moveTo(selector string, share float64) object {
	p.Helper()
	p.expect(fmt.Sprintf("$(%q)?.checkVisibility()", selector), true) // a link takes effect after its click
	var box struct{ X, Y, Width, Height float64 }
	must(p, json.Unmarshal([]byte(p.get(fmt.Sprintf(`(e => (e.scrollIntoView({block: "center"}), JSON.stringify(e.getBoundingClientRect())))($(%q))`, selector))), &box))
	return object{"type": "pointerMove", "x": int(box.X + share*box.Width + 0.5), "y": int(box.Y + box.Height/2)}
}

var down, up = object{"type": "pointerDown", "button": 0}, object{"type": "pointerUp", "button": 0}

// point works a "mouse" or a "touch".
func (p tab) point(kind string, actions ...object) {
	p.Helper()
	p.do("input.performActions", object{"actions": []object{{"type": "pointer", "id": kind, "parameters": object{"pointerType": kind}, "actions": actions}}})
}

func (p tab) click(selector string) { p.Helper(); p.point("mouse", p.moveTo(selector, 0.5), down, up) }
func (p tab) tap(selector string)   { p.Helper(); p.point("touch", p.moveTo(selector, 0.5), down, up) }

func (p tab) hover(selector string, share float64) {
	p.Helper()
	to := p.moveTo(selector, share)
	p.point("mouse", object{"type": "pause", "duration": 100}, to) // a scroll hides the tooltip
}

// drag moves the mouse across an element, between two shares of its width.
func (p tab) drag(selector string, from, to float64) {
	p.Helper()
	p.point("mouse", p.moveTo(selector, from), down, p.moveTo(selector, to), up)
}

// expect waits until the JavaScript expression, as a string, is want.
func (p tab) expect(expression string, want any) {
	p.Helper()
	var got string
	var err error
	for deadline := time.Now().Add(20 * time.Second); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if got, err = p.evaluate(expression); err == nil && got == fmt.Sprint(want) {
			return
		}
	}
	p.Fatalf("%s is %q (error %v), want %q", expression, got, err, fmt.Sprint(want))
}

func (p tab) expectCount(selector string, want int) {
	p.Helper()
	p.expect(fmt.Sprintf("document.querySelectorAll(%q).length", selector), want)
}

func (p tab) expectText(selector, part string) {
	p.Helper()
	p.expect(fmt.Sprintf("(text => text.includes(%q) || text)(document.querySelector(%q).textContent)", part, selector), true)
}

// look checks that the pictures loaded and that nothing sticks out sideways.
func (p tab) look(name string) {
	p.Helper()
	p.expect(`$$("img:not([loading])").every(i => i.naturalWidth > 0)`, true)
	p.expect(`[document.documentElement, $("main")].every(e => e.scrollWidth <= e.clientWidth)`, true)
	if *screenshots != "" {
		time.Sleep(300 * time.Millisecond)
		var shot struct{ Data []byte }
		must(p, p.call("browsingContext.captureScreenshot", object{"context": p.context}, &shot))
		must(p, os.WriteFile(filepath.Join(*screenshots, p.name+"-"+name+".png"), shot.Data, 0o644))
	}
}
