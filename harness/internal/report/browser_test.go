package report_test

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

var (
	screenshots = flag.String("screenshots", "", "save pictures of the report's page in this folder")
	patience    = flag.Duration("patience", time.Minute, "wait so long for the page to do as a test expects")
)

// WebDriver's codes for keys that type nothing.
const (
	keyTab      = "\ue004"
	keyEnter    = "\ue007"
	keyUp       = "\ue013"
	keyRight    = "\ue014"
	keyDown     = "\ue015"
	keyHome     = "\ue011"
	keyLeft     = "\ue012"
	keyPageDown = "\ue00f"
	keyShift    = "\ue008"
	keyControl  = "\ue009"
)

// tab is a report open in the browser. A console message, an exception or a
// request that leaves the report's folder fails its test.
type tab struct {
	testing.TB
	*browser
	// dir is the report's folder.
	page, dir string
}

// A site gives the address of a report's folder.
type site func(t testing.TB, dir string) string

func onDisk(_ testing.TB, dir string) string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(dir), "/") + "/"}).String()
}

func served(t testing.TB, dir string) string {
	files := http.FileServer(http.Dir(dir))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.URL.Path = strings.TrimSuffix(r.URL.Path, "index.html") // or it would redirect
		files.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	return server.URL + "/"
}

// open takes the browser to the page's address with the hash, at that width.
func open(t testing.TB, b *browser, at site, dir, hash string, width int) tab {
	folder := at(t, dir)
	p := tab{t, b, folder + "index.html", dir}
	t.Cleanup(func() {
		// The next test has the same tab, since a new one costs more than most tests do.
		_, _ = p.evaluate("(Storage.prototype.setItem = () => {}, localStorage.clear(), sessionStorage.clear())")
		p.do("browsingContext.navigate", object{"url": "about:blank", "wait": "complete"})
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
		if b.events = nil; requests == 0 {
			t.Error("the browser told of no request, so it would not tell of a wrong one")
		}
	})
	p.do("browsingContext.setViewport", object{"viewport": object{"width": width, "height": 800}})
	p.do("browsingContext.navigate", object{"url": p.page + hash, "wait": "complete"})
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

func (p tab) back() { p.Helper(); p.do("browsingContext.traverseHistory", object{"delta": -1}) }

func (p tab) reload() { p.Helper(); p.do("browsingContext.reload", object{"wait": "complete"}) }

// evaluate gives a JavaScript expression as a string. In it, $ and $$ are as in a browser's console.
func (p tab) evaluate(expression string) (string, error) {
	var r struct {
		Result           struct{ Value string }
		ExceptionDetails *struct{ Text string }
	}
	err := p.call("script.evaluate", object{"target": object{"context": p.context}, "awaitPromise": true,
		"expression": "(async ($, $$) => String(" + expression + "))(s => document.querySelector(s), s => [...document.querySelectorAll(s)])"}, &r)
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

// keys types a text, with any other keys held down.
func (p tab) keys(text string, held ...string) {
	p.Helper()
	var actions []object
	for _, key := range held {
		actions = append(actions, object{"type": "keyDown", "value": key})
	}
	for _, key := range text {
		actions = append(actions, object{"type": "keyDown", "value": string(key)}, object{"type": "keyUp", "value": string(key)})
	}
	for _, key := range held {
		actions = append(actions, object{"type": "keyUp", "value": key})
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
	p.point("mouse", p.moveTo(selector, share))
}

// drag moves the mouse across an element, between two shares of its width.
func (p tab) drag(selector string, from, to float64) {
	p.Helper()
	p.point("mouse", p.moveTo(selector, from), down, p.moveTo(selector, to), up)
}

// expect waits until the JavaScript expression, as a string, is want.
func (p tab) expect(expression string, want any) {
	p.Helper()
	p.until(expression, fmt.Sprint(want), func() (string, error) { return p.evaluate(expression) })
}

// until asks again and again, for long enough that no load on the machine fails it.
func (p tab) until(what, want string, ask func() (string, error)) {
	p.Helper()
	var got string
	var err error
	for deadline := time.Now().Add(*patience); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if got, err = ask(); err == nil && got == want {
			return
		}
	}
	p.Fatalf("%s is %q (error %v), want %q", what, got, err, want)
}

// expectTexts compares the texts of all that a selector finds, with a bar between each two.
func (p tab) expectTexts(selector, want string) {
	p.Helper()
	p.expect(fmt.Sprintf(`$$(%q).map(e => e.textContent).join("|")`, selector), want)
}

// expectInSight requires that both the top and the bottom of an element can be seen, with nothing over them.
func (p tab) expectInSight(element string) {
	p.Helper()
	p.expect(`(e => (r => [r.top + 2, r.bottom - 2].every(y => e.contains(document.elementFromPoint(r.left + r.width / 2, y))))(e.getBoundingClientRect()))(`+element+`)`, true)
}

// expectTip requires a tooltip that can be seen.
func (p tab) expectTip(part string) { p.Helper(); p.expectText("#tip:not([hidden])", part) }

// download follows a link, and requires that the browser saves that file of the report.
func (p tab) download(selector, file string) {
	p.Helper()
	if folder := strings.TrimSuffix(p.page, "index.html"); p.name == "firefox" && strings.HasPrefix(folder, "file:") {
		// Firefox asks what to do with a file that is already on disk, in a dialog that no test can answer.
		p.expect(fmt.Sprintf("$(%q).href", selector), folder+file)
		return
	}
	saved := filepath.Join(p.downloads, filepath.Base(file))
	p.click(selector)
	p.until(saved, read(p, p.dir, file), func() (string, error) {
		data, err := os.ReadFile(saved)
		return string(data), err
	})
	must(p, os.Remove(saved))
}

// copied presses a Copy button, and gives what a paste then brings.
func (p tab) copied(button string) string {
	p.Helper()
	want := p.get(fmt.Sprintf("$(%q).previousSibling.textContent", button))
	p.click(button)
	p.get(`document.body.prepend(Object.assign(document.createElement("textarea"), {style: "position: fixed"}))`)
	p.until("the clipboard", want, func() (string, error) {
		p.get(`($("textarea").focus(), $("textarea").select())`)
		p.keys("v", keyControl)
		return p.evaluate(`$("textarea").value`)
	})
	p.get(`$("textarea").remove()`)
	return want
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
		var shot struct{ Data []byte }
		must(p, p.call("browsingContext.captureScreenshot", object{"context": p.context}, &shot))
		must(p, os.WriteFile(filepath.Join(*screenshots, p.name+"-"+name+".png"), shot.Data, 0o644))
	}
}
