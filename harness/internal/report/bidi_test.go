package report_test

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"golang.org/x/net/websocket"

	"github.com/treadlab/treadlab/harness/internal/child"
)

// object is JSON.
type object = map[string]any

// A browser speaks WebDriver BiDi, which is all that Chromium and Firefox have in common.
type browser struct {
	// downloads is where it saves files.
	name, downloads string
	socket          *websocket.Conn
	id              int
	// context is its tab.
	context string
	// events are those that came while a command ran.
	events []message
}

type message struct {
	ID                     int
	Method, Error, Message string
	Result, Params         json.RawMessage
}

const origin = "http://localhost"

// launch starts a program, and waits for it to print where it listens.
func launch(t testing.TB, listening, program string, args ...string) string {
	path, err := exec.LookPath(program)
	if err != nil {
		t.Skip(program, " is not on PATH")
	}
	home, err := os.MkdirTemp("", "browser")
	must(t, err)
	output, input, err := os.Pipe()
	must(t, err)
	cmd := exec.Command(path, args...)
	cmd.Stdout, cmd.Stderr, cmd.Env = input, input, append(os.Environ(), "HOME="+home, "TMPDIR="+home)
	process, err := child.Start(cmd)
	must(t, err)
	must(t, input.Close())
	t.Cleanup(func() {
		process.Kill()
		process.Wait()
		_ = os.RemoveAll(home)
	})
	defer time.AfterFunc(2*time.Minute, process.Kill).Stop()
	var said string
	for lines := bufio.NewScanner(output); lines.Scan(); said += lines.Text() + "\n" {
		if m := regexp.MustCompile(listening).FindStringSubmatch(lines.Text()); m != nil {
			go io.Copy(io.Discard, output) //nolint:errcheck // it ends with the program
			return m[1]
		}
	}
	t.Fatalf("%s did not start:\n%s", program, said)
	return ""
}

func startChromium(t testing.TB) *browser {
	port := launch(t, `started successfully on port (\d+)`, "chromedriver", "--port=0", "--allowed-origins=*")
	downloads := t.TempDir()
	request, err := json.Marshal(object{"capabilities": object{"alwaysMatch": object{"webSocketUrl": true, "goog:chromeOptions": object{"prefs": object{"download.default_directory": downloads}, "args": []string{
		"--headless", "--no-sandbox", "--disable-gpu", "--disable-smooth-scrolling", "--disable-dev-shm-usage", "--disable-component-update", "--remote-debugging-pipe", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
	}}}}})
	must(t, err)
	response, err := http.Post("http://127.0.0.1:"+port+"/session", "application/json", bytes.NewReader(request))
	must(t, err)
	defer func() { _ = response.Body.Close() }()
	var session struct {
		Value struct {
			Message      string
			Capabilities struct{ WebSocketURL string }
		}
	}
	must(t, json.NewDecoder(response.Body).Decode(&session))
	if session.Value.Message != "" {
		t.Fatal(session.Value.Message)
	}
	return connect(t, "chromium", downloads, session.Value.Capabilities.WebSocketURL)
}

func startFirefox(t testing.TB) *browser {
	profile, downloads := t.TempDir(), t.TempDir()
	var prefs []byte
	for name, value := range (object{
		"network.dns.disabled": true, "general.smoothScroll": false, "fission.autostart": false, "dom.ipc.processPrelaunch.enabled": false,
		"browser.download.dir": downloads, "browser.download.folderList": 2, "browser.download.alwaysOpenPanel": false,
	}) {
		prefs = fmt.Appendf(prefs, "user_pref(%q, %#v);\n", name, value)
	}
	must(t, os.WriteFile(filepath.Join(profile, "user.js"), prefs, 0o644))
	address := launch(t, `listening on (ws://\S+)`, "firefox-esr", "--headless", "--profile", profile, "--remote-debugging-port=0", "--remote-allow-origins="+origin)
	return connect(t, "firefox", downloads, address+"/session")
}

func connect(t testing.TB, name, downloads, address string) *browser {
	socket, err := websocket.Dial(address, "", origin)
	must(t, err)
	b := &browser{name: name, downloads: downloads, socket: socket}
	if name == "firefox" { // chromedriver has made its session
		must(t, b.call("session.new", object{"capabilities": object{}}, new(object)))
	}
	must(t, b.call("session.subscribe", object{"events": []string{"log.entryAdded", "network.beforeRequestSent"}}, new(object)))
	var created struct{ Context string }
	must(t, b.call("browsingContext.create", object{"type": "tab"}, &created))
	b.context = created.Context
	return b
}

func (b *browser) call(method string, params object, result any) error {
	b.id++
	err := b.socket.SetDeadline(time.Now().Add(2 * time.Minute))
	if err == nil {
		err = websocket.JSON.Send(b.socket, object{"id": b.id, "method": method, "params": params})
	}
	for err == nil {
		var m message
		switch err = websocket.JSON.Receive(b.socket, &m); {
		case m.ID != b.id:
			b.events = append(b.events, m)
		case m.Error != "":
			return fmt.Errorf("%s: %s: %s", method, m.Error, m.Message)
		default:
			return json.Unmarshal(m.Result, result)
		}
	}
	return err
}
