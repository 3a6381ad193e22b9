package proxy

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/treadlab/treadlab/netsim"
)

const maxBody = 16 << 10

// Handler serves the proxy's JSON API, which asks for no password:
//
//	GET /stats   the counters
//	GET /link    every setting, under "up" and "down"
//	PATCH /link  changes the settings that the body names; so does POST
//	PUT /link    replaces the link
//
// A body is an object of at most 16 KiB, such as
// {"preset": "4g", "loss": "1%", "up": {"rate": "1Mbit"}}. It can keep or
// remove a trace, and cannot name a file to read. A change that a browser sends
// for another site's page is refused.
func (p *Proxy) Handler() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /stats", func(w http.ResponseWriter, _ *http.Request) { reply(w, http.StatusOK, p.Stats()) })
	mux.HandleFunc("GET /link", p.showLink)
	for _, method := range []string{http.MethodPatch, http.MethodPost, http.MethodPut} {
		mux.HandleFunc(method+" /link", p.changeLink)
	}
	mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
		refuse(w, http.StatusNotFound, errors.New("the calls are GET /stats, GET /link, PATCH /link and PUT /link"))
	})
	guard := http.NewCrossOriginProtection()
	guard.SetDenyHandler(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		refuse(w, http.StatusForbidden, errors.New("another site's page may not change the link"))
	}))
	return guard.Handler(mux)
}

func reply[T any](w http.ResponseWriter, status int, body T) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // it fails only if the caller has gone
}

func refuse(w http.ResponseWriter, status int, err error) {
	reply(w, status, map[string]string{"error": err.Error()})
}

func (p *Proxy) showLink(w http.ResponseWriter, _ *http.Request) {
	link := p.Link()
	reply(w, http.StatusOK, map[string]map[string]string{"up": link.Up.Values(), "down": link.Down.Values()})
}

func (p *Proxy) changeLink(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		refuse(w, http.StatusRequestEntityTooLarge, fmt.Errorf("a body may be at most %d KiB", maxBody>>10))
		return
	}
	if err == nil {
		err = p.editLink(func(old netsim.Link) (netsim.Link, error) {
			return editedLink(old, body, r.Method == http.MethodPut)
		})
	}
	if err != nil {
		refuse(w, http.StatusBadRequest, err)
		return
	}
	p.showLink(w, r)
}

type object map[string]json.RawMessage

func parseObject(data []byte) (object, error) {
	var o object
	err := json.Unmarshal(data, &o)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, fmt.Errorf("bad JSON at byte %d: %w", syntax.Offset, err)
	}
	if err != nil || o == nil {
		return nil, errors.New(`expected a JSON object such as {"delay": "30ms"}`)
	}
	return o, nil
}

// take removes a member, and gives nil if there is none.
func (o object) take(name string) json.RawMessage {
	value := o[name]
	delete(o, name)
	return value
}

// text is a string's content, or any other value as it is written, so that
// the settings' own parser can say what is wrong with it.
func text(value json.RawMessage) string {
	s := string(value)
	_ = json.Unmarshal(value, &s) // which leaves s alone unless value is a string
	return s
}

// editedLink applies a body: its preset, then its settings for both
// directions, then those for one.
func editedLink(old netsim.Link, body []byte, replace bool) (link netsim.Link, err error) {
	both, err := parseObject(body)
	if err != nil {
		return link, err
	}
	if preset := both.take("preset"); preset != nil {
		if link, err = netsim.Preset(text(preset)); err != nil {
			return link, err
		}
	} else if !replace {
		link = old
	}
	up, down := both.take("up"), both.take("down")
	err = applyDirection(&link.Up, old.Up, both, "up", up)
	if err == nil {
		err = applyDirection(&link.Down, old.Down, both, "down", down)
	}
	return link, err
}

func applyDirection(s *netsim.Settings, old netsim.Settings, both object, direction string, own json.RawMessage) error {
	if err := apply(s, old, both); err != nil || own == nil {
		return err
	}
	changes, err := parseObject(own)
	if err == nil {
		err = apply(s, old, changes)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", direction, err)
	}
	return nil
}

func apply(s *netsim.Settings, old netsim.Settings, changes object) error {
	names := netsim.SettingNames()
	for _, name := range slices.Sorted(maps.Keys(changes)) {
		// Only exact names go on to Set, which would also take "Trace".
		switch value := text(changes[name]); {
		case !slices.Contains(names, name):
			return fmt.Errorf("unknown link setting %.40q: the choices are %s", name, strings.Join(names, ", "))
		case name != "trace":
			if err := s.Set(name, value); err != nil {
				return err
			}
		case value == "none":
			s.Trace = nil
		case value == old.Values()["trace"]:
			s.Trace = old.Trace
		default:
			return errors.New(`trace: this API reads no files: give a trace when the proxy starts, or "none" to remove it`)
		}
	}
	return nil
}
