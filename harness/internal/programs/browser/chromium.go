// Package browser runs a web page as a program: Chromium, under any driver that runs commands.
//
// The lab speaks the DevTools protocol on Chromium's descriptors 3 and 4, which a shell joins to the command's standard
// input and output. So a driver needs to know nothing of it, and in virtual time each message comes at a moment that repeats.
package browser

import (
	"cmp"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/treadlab/treadlab/harness/internal/programs/driver"
	"github.com/treadlab/treadlab/harness/internal/programs/manifest"
)

const (
	// folder, within the peer's, has the profile, the fonts and what Chromium itself prints.
	folder = ".browser"
	log    = folder + "/log"
	shell  = `export TMPDIR=/tmp LANGUAGE=en_US FONTCONFIG_FILE="$HOME/` + fontSettings + `"; exec "$@" 3<&0 4>&1 </dev/null >` + log + ` 2>&1`

	defaultWidth, defaultHeight = 800, 600
)

// names are those under which Chromium is installed. Ubuntu's chromium-browser is not one: it is a snap, which cannot run in a peer.
var names = []string{"chromium", "google-chrome"}

var flags = []string{
	// The window opens empty, so that the lab is listening before the page's first line.
	"--remote-debugging-pipe", "--app=data:text/html,", "--user-data-dir=" + folder + "/profile", "--window-position=0,0",
	// The peer's namespaces stand in for the sandbox. With --test-type, no bar warns of these flags.
	"--no-sandbox", "--test-type", "--no-first-run", "--no-default-browser-check", "--hide-crash-restore-bubble", "--password-store=basic",
	"--disable-breakpad", "--disable-dev-shm-usage", "--disable-hang-monitor", "--allow-pre-commit-input", "--enable-auto-reload", "--deny-permission-prompts",
	"--disable-backgrounding-occluded-windows", "--enable-aggressive-domstorage-flushing", "--mute-audio", "--autoplay-policy=no-user-gesture-required",
	// It draws in software, WebGL too, and takes nothing from the desktop's settings.
	"--disable-gpu", "--enable-unsafe-swiftshader", "--ozone-platform=x11", "--ui-toolkit=fallback", "--lang=en-US",
	"--force-device-scale-factor=1", "--force-color-profile=srgb", "--disable-lcd-text", "--disable-partial-raster", "--disable-skia-runtime-opts",
	// Only the page uses the network.
	"--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-default-apps", "--disable-extensions",
	"--disable-component-extensions-with-background-pages", "--disable-domain-reliability", "--no-pings", "--no-proxy-server",
	"--host-resolver-rules=MAP *.google.com ~NOTFOUND, MAP *.googleapis.com ~NOTFOUND, MAP *.gstatic.com ~NOTFOUND, MAP *.gvt1.com ~NOTFOUND",
	"--disable-features=Translate,OptimizationHints,MediaRouter,NetworkTimeServiceQuerying,AutofillServerCommunication,DnsOverHttps," +
		"UseDnsHttpsSvcb,AsyncDns,HttpsUpgrades,PaintHolding,WebRtcHideLocalIpsWithMdns,SpareRendererForSitePerProcess,BackForwardCache",
}

// Command gives the command that a driver is to run for a browser, and the whole path of Chromium.
func Command(p *manifest.Program) (_ *manifest.Program, binary string, err error) {
	command := *p
	if len(p.Command) > 0 {
		binary, err = p.FindCommand()
	} else if binary = installed(); binary == "" {
		err = fmt.Errorf("the program %q is a browser, and there is no %s on the PATH. Install one, as with `sudo apt install chromium` on Debian, "+
			"or give its path as the program's command. On Ubuntu that package is a snap, which cannot run in a peer, so install Google Chrome's .deb there", p.Name, strings.Join(names, " or "))
	}
	if err != nil {
		return nil, "", fmt.Errorf("%s: %w", p.Where, err)
	}
	command.Command = slices.Concat([]string{"/bin/sh", "-c", shell, "sh", binary}, flags, p.Command[min(1, len(p.Command)):])
	command.Screen = new(true)
	return &command, binary, nil
}

func installed() string {
	for _, name := range names {
		if path, err := (&manifest.Program{Command: []string{name}}).FindCommand(); err == nil && !strings.HasPrefix(path, "/snap/") {
			return path
		}
	}
	return ""
}

// ParseURL reads the address of a page.
func ParseURL(text string) (*url.URL, error) {
	u, err := url.Parse(strings.TrimSpace(text))
	if err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil, fmt.Errorf(`a browser needs a url such as "http://server:8080/", where server is the name of a peer, and not %q`, text)
	}
	return u, nil
}

// A Browser is one peer's, through all its restarts.
type Browser struct {
	URL *url.URL
	// Threw hears of a process's first uncaught exception. A game's loop may well throw the same one in every frame.
	Threw func(Exception)
	// Page is that of its latest process, and is to be that one's Screen.
	Page *Page
}

// Start runs the machine of a [Command], and has it open the URL.
func (b *Browser) Start(start func(driver.Launch) (driver.Process, error), l driver.Launch) (driver.Process, error) {
	if err := installFonts(l.Home); err != nil {
		return driver.Process{}, err
	}
	b.Page = &Page{owner: l.Owner, url: b.URL, threw: b.Threw, replies: map[int]func(message){}}
	l.Owner = listener{l.Owner, b, filepath.Join(l.Home, log)}
	l.Args = append([]string{
		fmt.Sprintf("--window-size=%d,%d", cmp.Or(l.Window.Width, defaultWidth), cmp.Or(l.Window.Height, defaultHeight)),
		// A game is written for localhost or HTTPS, and much of the web's API is missing anywhere else.
		"--unsafely-treat-insecure-origin-as-secure=http://" + b.URL.Host,
	}, l.Args...)
	process, err := start(l)
	if err == nil {
		b.Page.life, b.Page.Screen = process.Life, process.Screen
		b.Page.attach("")
	}
	return process, err
}

// A listener takes what a driver says of Chromium, and passes on what concerns the page. A driver may keep the first that it is given.
type listener struct {
	driver.Owner
	browser *Browser
	log     string
}

func (l listener) Output(text []byte) { l.browser.Page.receive(text) }

// Warn leaves out Chromium's probes of its memory, and of whether IPv6 works. A page's own try of that fails in its console.
func (l listener) Warn(text string) {
	if !strings.Contains(text, "IPv6") && !strings.Contains(text, "/proc/") {
		l.Owner.Warn(text)
	}
}

// Ended shows Chromium's own last words only if it has failed.
func (l listener) Ended(code int, cause error) {
	if said, err := os.ReadFile(l.log); err == nil && code != 0 && cause == nil {
		l.Owner.Output(said[max(len(said)-4096, 0):])
	}
	l.Owner.Ended(code, cause)
}
