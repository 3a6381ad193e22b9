package proxy

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"

	"github.com/treadlab/treadlab/netsim"
)

const tunnel = "../testdata/tunnel.trace"

func call(p *Proxy, method, path, body string) (int, string) {
	recorder := httptest.NewRecorder()
	p.Handler().ServeHTTP(recorder, httptest.NewRequest(method, path, strings.NewReader(body)))
	return recorder.Code, recorder.Body.String()
}

func TestControlChangesTheLink(t *testing.T) {
	p := start(t, listen(t).addr(), Config{})
	for _, c := range [][3]string{
		{"PATCH", `{"delay": "30ms", "mtu": 1200}`, "delay 30ms, mtu 1200 each way"},
		{"POST", `{"up": {"delay": "1s"}, "delay": "5ms"}`, "up: delay 1s, mtu 1200; down: delay 5ms, mtu 1200"},
		{"PATCH", `{"loss": "1%", "preset": "dsl"}`, "delay 30ms, jitter 10ms, loss 1% each way"},
		{"PUT", `{"down": {"rate": "1Mbit"}}`, "up: perfect; down: rate 1Mbit"},
		{"PUT", `{}`, "perfect"},
	} {
		status, _ := call(p, c[0], "/link", c[1])
		equal(t, c[1], status, http.StatusOK)
		equal(t, c[1], p.Link().String(), c[2])
	}
}

func TestControlActsOnAClientThatIsThere(t *testing.T) {
	server, client := listen(t), listen(t)
	p := start(t, server.addr(), Config{})
	roundTrip(p, client, server)
	call(p, "PATCH", "/link", `{"loss": "100%"}`)
	client.send(p.Addr(), "lost")
	eventually(t, "the loss", func() bool { return p.Stats().Up.Dropped.Loss == 1 })
	call(p, "PUT", "/link", `{}`)
	roundTrip(p, client, server)

	var stats Stats
	_, body := call(p, "GET", "/stats", "")
	ok(t, json.Unmarshal([]byte(body), &stats))
	equal(t, "stats", stats, p.Stats())
	equal(t, "names", strings.Contains(body, `"up":{"packets":2,"bytes":8,`) && strings.Contains(body, `"clients":1,`), true)
}

func TestControlTakesBackWhatItShows(t *testing.T) {
	link, err := netsim.Preset("wifi")
	ok(t, err)
	ok(t, link.Up.Set("trace", tunnel))
	p := start(t, listen(t).addr(), Config{Link: link})
	_, shown := call(p, "GET", "/link", "")
	status, again := call(p, "PUT", "/link", shown)
	equal(t, "status", status, http.StatusOK)
	equal(t, "link", again, shown)
	equal(t, "trace", p.Link().Up.Trace, link.Up.Trace)
	call(p, "PATCH", "/link", `{"trace": "none"}`)
	equal(t, "trace, removed", p.Link().Up.Trace, nil)
}

func TestControlRefuses(t *testing.T) {
	p := start(t, listen(t).addr(), Config{})
	path := strconv.Quote(tunnel)
	for _, c := range []struct {
		body   string
		status int
		want   string
	}{
		{`{"trace": ` + path + `}`, 400, "reads no files"},
		{`{"down": {"trace": ` + path + `}}`, 400, "down: trace: this API reads no files"},
		{`{"Trace": ` + path + `}`, 400, "unknown link setting"},
		{`{"delay": "1ms", "loss": 2}`, 400, `did you mean \"2%\"`},
		{`{"loss": "90%", "burst": 2}`, 400, "cannot lose 90%"},
		{`{"delay": null}`, 400, "is not a duration"},
		{`{"preset": "6g"}`, 400, "unknown link preset"},
		{`{"up": "4g"}`, 400, "up: expected a JSON object"},
		{`null`, 400, "expected a JSON object"},
		{`{"delay": "1ms"} x`, 400, "bad JSON at byte 18"},
		{strings.Repeat("[", maxBody), 400, "bad JSON"},
		{strings.Repeat(" ", maxBody) + "{}", 413, "at most 16 KiB"},
	} {
		status, body := call(p, "PATCH", "/link", c.body)
		if status != c.status || !strings.Contains(body, c.want) {
			t.Errorf("%.50s gave %d %s", c.body, status, body)
		}
	}
	status, _ := call(p, "DELETE", "/stats", "")
	equal(t, "an unknown call", status, http.StatusNotFound)

	recorder, request := httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, "/link", strings.NewReader(`{"loss": "100%"}`))
	request.Header.Set("Sec-Fetch-Site", "cross-site")
	p.Handler().ServeHTTP(recorder, request)
	equal(t, "another site's page", recorder.Code, http.StatusForbidden)
	equal(t, "the link after all that", p.Link(), netsim.Link{})
}

func FuzzControlBody(f *testing.F) {
	f.Add(`{"preset": "4g", "loss": "1%", "up": {"queue": 3000, "trace": "none"}}`)
	f.Add(`{"trace": "` + tunnel + `"}`)
	f.Fuzz(func(t *testing.T, body string) {
		link, _ := editedLink(netsim.Link{}, []byte(body), false)
		if link.Up.Trace != nil || link.Down.Trace != nil {
			t.Error("a body made the proxy read a file")
		}
	})
}
