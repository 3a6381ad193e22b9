package client

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"
)

// A Request is for HTTP, or to open a connection.
type Request struct {
	Method, URL, Body string
	Headers           http.Header
	// Timeout is for all of it.
	Timeout time.Duration
}

// A Response has a whole body.
type Response struct {
	Status  int
	Headers http.Header
	Body    string
}

// HTTP makes one request on a connection of its own, and lets time pass until the response has come. It follows no redirect.
func (c *Client) HTTP(r Request) (_ Response, err error) {
	r.Method = strings.ToUpper(r.Method)
	if r.Method == "" && r.Body != "" {
		r.Method = http.MethodPost
	}
	r.Method = cmp.Or(r.Method, http.MethodGet)
	defer func() { err = c.explain(r.Method+" "+r.URL, r.Timeout, err) }()
	u, to, err := c.locate(r.URL, "http")
	if err != nil {
		return Response{}, err
	}
	if r.Headers.Get("Connection") == "" {
		r.Headers.Set("Connection", "close")
	}
	e, err := c.exchange(r, u, to)
	if err != nil {
		return Response{}, err
	}
	defer c.lab.Network.Do(e.stream.close)
	body, err := e.body()
	return Response{e.StatusCode, e.Header, body}, err
}

// explain says who did what, for an error that may be nil.
func (c *Client) explain(what string, timeout time.Duration, err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, errLate):
		return fmt.Errorf("%s: %s: after %v it %w", c, what, timeout, err)
	}
	return fmt.Errorf("%s: %s: %w", c, what, err)
}

// An exchange has come as far as the end of the response's headers.
type exchange struct {
	*http.Response
	stream *stream
	reader *bufio.Reader
}

func (c *Client) exchange(r Request, u *url.URL, to netip.AddrPort) (e exchange, err error) {
	request, wire, err := encode(r, u)
	if err != nil {
		return e, err
	}
	c.remember(r.Method + " " + r.URL)
	if e.stream, err = c.openStream(to, c.lab.Now()+r.Timeout); err != nil {
		return e, err
	}
	c.lab.Network.Do(func() { err = e.stream.send(wire) })
	source := &source{Reader: io.LimitReader(e.stream, 2*maxHeld)}
	e.reader = bufio.NewReader(source)
	for err == nil && (e.Response == nil || e.StatusCode/100 == 1 && e.StatusCode != http.StatusSwitchingProtocols) {
		e.Response, err = http.ReadResponse(e.reader, request) //nolint:bodyclose // closing it would read on; the stream is closed instead
		switch {
		case err == nil:
		case errors.Is(source.err, errLate):
			err = fmt.Errorf("%w: it had connected, but no response came", errLate)
		case errors.Is(source.err, io.EOF):
			err = errors.New("the server closed the connection before it had sent a response")
		case source.err != nil:
			err = source.err
		default:
			err = fmt.Errorf("the answer is not HTTP: %w", err)
		}
	}
	if err != nil {
		c.lab.Network.Do(e.stream.close)
	}
	return e, err
}

// A source keeps its first error, which net/http may take for the end of a line.
type source struct {
	io.Reader
	err error
}

func (s *source) Read(into []byte) (n int, _ error) {
	if s.err == nil {
		n, s.err = s.Reader.Read(into)
	}
	return n, s.err
}

func encode(r Request, u *url.URL) (*http.Request, []byte, error) {
	request, err := http.NewRequest(r.Method, u.String(), strings.NewReader(r.Body)) //nolint:noctx // it is only written
	if err != nil {
		return nil, nil, err
	}
	if strings.Contains(u.RawQuery, " ") {
		return nil, nil, errors.New("the URL's query has a space; write it as %20")
	}
	request.Header, request.Host = r.Headers, cmp.Or(r.Headers.Get("Host"), u.Host)
	if password, _ := u.User.Password(); u.User != nil {
		request.SetBasicAuth(u.User.Username(), password)
	}
	var wire bytes.Buffer
	err = request.Write(&wire)
	return request, wire.Bytes(), err
}

// AddHeader refuses what net/http would drop or change.
func (r *Request) AddHeader(name, value string) error {
	if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
		return fmt.Errorf("HTTP cannot carry a header %q with the value %q", name, value)
	}
	r.Headers.Add(name, value)
	return nil
}

func (e exchange) body() (string, error) {
	body, err := io.ReadAll(io.LimitReader(e.Body, maxHeld+1))
	switch {
	case len(body) > maxHeld:
		return "", fmt.Errorf("the response's body is over the limit of %d MiB", maxHeld>>20)
	case errors.Is(err, io.ErrUnexpectedEOF):
		err = errors.New("the server closed the connection")
	}
	if err != nil {
		return "", fmt.Errorf("%w, with the status %d and %d bytes of a body that had not ended", err, e.StatusCode, len(body))
	}
	return string(body), nil
}
