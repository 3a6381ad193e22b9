package report_test

import (
	"context"
	"flag"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

var screenshots = flag.String("screenshots", "", "save pictures of the report's page in this folder")

func startChromium(t testing.TB) context.Context {
	path, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("chromium is not on PATH")
	}
	options := slices.Concat(chromedp.DefaultExecAllocatorOptions[:], []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(path), chromedp.DisableGPU, chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.StartTimeout(2 * time.Minute),
	})
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(stop)
	ctx, cancel := chromedp.NewContext(allocator)
	t.Cleanup(cancel)
	must(t, chromedp.Do(ctx))
	return ctx
}

// tab is a report open in the browser. A console message, an exception or a
// request that leaves the report's folder fails its test.
type tab struct {
	testing.TB
	ctx context.Context
}

func open(t testing.TB, browser context.Context, dir string, width, height int64) tab {
	folder := (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(dir), "/") + "/"}).String()
	var mu sync.Mutex
	var complaints []string
	requests := 0
	ctx, closeTab := chromedp.NewContext(browser, chromedp.WithListener(func(event any) {
		mu.Lock()
		defer mu.Unlock()
		switch e := event.(type) {
		case *runtime.EventConsoleAPICalled:
			complaints = append(complaints, "a call of console."+string(e.Type))
		case *runtime.EventExceptionThrown:
			complaints = append(complaints, e.ExceptionDetails.Exception.Description)
		case *log.EventEntryAdded:
			complaints = append(complaints, e.Entry.Text+" "+e.Entry.URL)
		case *network.EventRequestWillBeSent:
			if requests++; !strings.HasPrefix(e.Request.URL, folder) && !strings.HasPrefix(e.Request.URL, "data:") {
				complaints = append(complaints, "a request for "+e.Request.URL)
			}
		}
	}))
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	t.Cleanup(func() {
		closeTab()
		cancel()
		mu.Lock()
		defer mu.Unlock()
		if len(complaints) > 0 || requests == 0 {
			t.Errorf("%d requests seen; complaints: %q", requests, complaints)
		}
	})
	if *screenshots == "" {
		height = 800 // a tall window is slow to draw in software
	}
	p := tab{t, ctx}
	p.do(chromedp.EmulateViewport(width, height), chromedp.Navigate(folder+"index.html"))
	return p
}

func (p tab) do(steps ...chromedp.Action[chromedp.Void]) {
	p.Helper()
	must(p, chromedp.Do(p.ctx, steps...))
}

func (p tab) click(selector string) { p.Helper(); p.do(chromedp.Click(chromedp.CSS(selector))) }

// expect waits until the JavaScript expression, as a string, is want.
func (p tab) expect(expression string, want any) {
	p.Helper()
	var got string
	var err error
	for deadline := time.Now().Add(20 * time.Second); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if got, err = chromedp.Run(p.ctx, chromedp.Evaluate[string]("String("+expression+")")); err == nil && got == fmt.Sprint(want) {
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

// drag moves the mouse across an element, between two shares of its width.
func (p tab) drag(selector string, from, to float64) {
	p.Helper()
	box, err := chromedp.Run(p.ctx, chromedp.Evaluate[map[string]float64](fmt.Sprintf(
		`(e => (e.scrollIntoView({block: "center"}), e.getBoundingClientRect().toJSON()))(document.querySelector(%q))`, selector)))
	must(p, err)
	x, y, width := box["x"], box["y"]+box["height"]/2, box["width"]
	p.do(chromedp.DragAndDropXY(x+from*width, y, x+to*width, y))
}

// look checks that the pictures loaded and that nothing sticks out sideways.
func (p tab) look(name string) {
	p.Helper()
	p.expect(`[...document.querySelectorAll("img:not([loading])")].every(i => i.naturalWidth > 0)`, true)
	p.expect(`[document.documentElement, document.querySelector("main")].every(e => e.scrollWidth <= e.clientWidth)`, true)
	if *screenshots != "" {
		p.do(chromedp.Sleep(300 * time.Millisecond))
		data, err := chromedp.Run(p.ctx, chromedp.CaptureScreenshot())
		must(p, err)
		must(p, os.WriteFile(filepath.Join(*screenshots, name+".png"), data, 0o644))
	}
}
