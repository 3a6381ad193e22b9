package programs

import (
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/treadlab/treadlab/harness/internal/programs/client"
	"github.com/treadlab/treadlab/harness/internal/script"
	"github.com/treadlab/treadlab/harness/internal/script/calls"
)

var (
	clientType     = script.ClassOf[*client.Client]("Client", "A machine of the script's own, from `lab:client`. See [The script as a client](client.md).")
	connectionType = script.ClassOf[*client.Connection]("Connection", "A websocket, a TCP connection or a UDP socket, from `client:connect`.")

	headersField = opt("headers", script.MapOf(script.OneOf(script.String, script.Number)), "")
	timeoutField = opt("timeout", script.Duration, "Default: 30s.")
)

var clientCall = script.Method[*calls.Session]{
	Name: "client", Doc: "Adds a machine from which the script itself talks to programs. It is no peer, so chaos leaves it alone.",
	Params:  script.Fields{req("name", script.String, ""), opt("options", script.Record("ClientOptions", "The options of `lab:client`.", calls.NetworkOptions...), "")},
	Returns: returns(clientType, ""),
	Do: func(l *calls.Session, c *script.Call) (any, error) {
		if _, ok := calls.GameOf(l, newSession); !ok {
			return nil, errors.New("a client talks to programs, and this test has tanks")
		}
		config, err := l.HostConfig(c.Arg("name").String(), c.Arg("options"))
		if err != nil {
			return nil, err
		}
		added, err := client.New(l.Lab, config)
		if errors.Is(err, errors.ErrUnsupported) {
			err = script.Skip("a client needs Linux")
		}
		return added, err
	},
}

var clientClass = calls.Class(clientType, calls.Acts([]script.Method[*client.Client]{
	{
		Name: "http", Doc: "Makes a request, and lets time pass until the whole response has come. Any status is a result, and no redirect is followed.",
		Params: script.Fields{req("request", script.Record("Request", "What `client:http` sends.",
			req("url", script.String, "Such as `\"http://server:8080/scores\"`."), opt("method", script.String, "Default: GET, or POST if there is a body."),
			headersField, opt("body", script.String, ""), timeoutField), "")},
		Returns: returns(script.Record("Response", "What `client:http` gives.", req("status", script.Integer, ""),
			req("headers", script.MapOf(script.String), "By their names in lower case. One that comes twice has a line for each value."), req("body", script.String, "")), ""),
		Do: func(self *client.Client, c *script.Call) (any, error) {
			o := c.Arg("request")
			request, err := requestOf(o.Get("url"), o)
			if err != nil {
				return nil, err
			}
			request.Method, request.Body = o.Get("method").String(), o.Get("body").String()
			response, err := self.HTTP(request)
			headers := map[string]string{}
			for name, values := range response.Headers { // Any order: each stands alone.
				headers[strings.ToLower(name)] = strings.Join(values, "\n")
			}
			return script.Table{"status", response.Status, "headers", headers, "body", response.Body}, err
		},
	},
	{
		Name: "connect", Doc: "Opens a connection, and lets time pass until it is open.",
		Params: script.Fields{req("url", script.String, "Such as `\"ws://server:8080/play\"`, `\"tcp://server:7000\"` or `\"udp://server:7000\"`."),
			opt("options", script.Record("ConnectOptions", "The options of `client:connect`. Only a websocket has headers.", headersField, timeoutField), "")},
		Returns: returns(connectionType, ""),
		Do: func(self *client.Client, c *script.Call) (any, error) {
			request, err := requestOf(c.Arg("url"), c.Arg("options"))
			if err != nil {
				return nil, err
			}
			return self.Connect(request)
		},
	},
	{
		Name: "set_link", Doc: "Replaces its link. `{}` is a perfect link.", Params: script.Fields{req("link", calls.LinkType, "")},
		Do: func(self *client.Client, c *script.Call) (any, error) {
			link, err := calls.LinkOf(c.Global().(*calls.Session), c.Arg("link"))
			if err != nil {
				return nil, err
			}
			return nil, self.SetLink(link)
		},
	},
}))

func requestOf(url, options script.Value) (r client.Request, err error) {
	r = client.Request{URL: url.String(), Headers: http.Header{}, Timeout: script.Or(options.Get("timeout"), 30*time.Second)}
	for name, value := range options.Get("headers").Entries() {
		err = errors.Join(err, r.AddHeader(name, value.Text()))
	}
	return r, err
}

var connectionClass = calls.Class(connectionType, calls.Acts([]script.Method[*client.Connection]{
	{
		Name: "send", Doc: "Sends a message, a datagram or more of a stream, and returns at once.",
		Params: script.Fields{req("data", script.String, ""), opt("options", script.Record("SendOptions", "The options of `connection:send`.",
			opt("binary", script.Bool, "Makes a websocket's message binary, and not text.")), "")},
		Do: func(self *client.Connection, c *script.Call) (any, error) {
			return nil, self.Send([]byte(c.Arg("data").String()), c.Arg("options").Get("binary").Bool())
		},
	},
	{
		Name: "receive", Doc: "Lets time pass until something has come. It fails if the time passes, the connection ends, or a peer crashes first.",
		Params:  script.Fields{req("duration", script.Duration, "")},
		Returns: returns(script.String, "The next message or datagram. Over TCP, all the bytes that have come."),
		Do: func(self *client.Connection, c *script.Call) (any, error) {
			data, err := self.Receive(c.Arg("duration").Duration())
			return string(data), err
		},
	},
	{
		Name: "close", Doc: "Closes it politely, and returns at once. What has been sent still goes.",
		Do: func(self *client.Connection, _ *script.Call) (any, error) {
			self.Close()
			return nil, nil
		},
	},
}))
