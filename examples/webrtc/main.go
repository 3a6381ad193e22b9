// Webrtc plays echo over a pion data channel. The offer and its answer go by HTTP.
package main

import (
	"errors"
	"flag"
	"io"
	"log"
	"net/http"
	"strings"
	"time"

	"github.com/pion/datachannel"
	"github.com/pion/webrtc/v4"

	"treadlab.example/internal/echo"
)

func main() {
	listen := flag.String("listen", "", "serve at this address")
	connect := flag.String("connect", "", "play with the server at this address")
	flag.Parse()
	if *listen != "" {
		log.Fatal(http.ListenAndServe(*listen, http.HandlerFunc(answer)))
	}
	echo.Play(func() (echo.Stream, error) {
		e, err := newEnd()
		if err != nil {
			return nil, err
		}
		if err := e.offer("http://" + *connect); err != nil {
			return nil, errors.Join(err, e.Close())
		}
		return e, e.open()
	})
}

// An end is a peer connection with one data channel.
type end struct {
	datachannel.ReadWriteCloserDeadliner
	conn    *webrtc.PeerConnection
	channel *webrtc.DataChannel
	opened  chan struct{}
}

func newEnd() (e *end, err error) {
	var settings webrtc.SettingEngine
	settings.DetachDataChannels()
	e = &end{opened: make(chan struct{})}
	if e.conn, err = webrtc.NewAPI(webrtc.WithSettingEngine(settings)).NewPeerConnection(webrtc.Configuration{}); err != nil {
		return nil, err
	}
	negotiated, id := true, uint16(0)
	if e.channel, err = e.conn.CreateDataChannel("echo", &webrtc.DataChannelInit{Negotiated: &negotiated, ID: &id}); err != nil {
		return nil, err
	}
	e.channel.OnOpen(func() { close(e.opened) })
	return e, nil
}

func (e *end) Close() error { return e.conn.Close() }

func (e *end) open() (err error) {
	select {
	case <-e.opened:
		e.ReadWriteCloserDeadliner, err = e.channel.DetachWithDeadline()
		return err
	case <-time.After(echo.Patience):
		return errors.Join(errors.New("the channel did not open"), e.Close())
	}
}

// describe takes an offer or an answer, and gives it with all its candidates.
func (e *end) describe(d webrtc.SessionDescription, err error) (string, error) {
	gathered := webrtc.GatheringCompletePromise(e.conn)
	if err == nil {
		err = e.conn.SetLocalDescription(d)
	}
	if err != nil {
		return "", err
	}
	<-gathered
	return e.conn.LocalDescription().SDP, nil
}

func (e *end) hear(kind webrtc.SDPType, from io.Reader) error {
	sdp, err := io.ReadAll(from)
	if err != nil {
		return err
	}
	return e.conn.SetRemoteDescription(webrtc.SessionDescription{Type: kind, SDP: string(sdp)})
}

func (e *end) offer(url string) error {
	sdp, err := e.describe(e.conn.CreateOffer(nil))
	if err != nil {
		return err
	}
	response, err := (&http.Client{Timeout: echo.Patience}).Post(url, "application/sdp", strings.NewReader(sdp))
	if err != nil {
		return err
	}
	return errors.Join(e.hear(webrtc.SDPTypeAnswer, response.Body), response.Body.Close())
}

func answer(w http.ResponseWriter, r *http.Request) {
	e, err := newEnd()
	if err != nil {
		log.Fatal(err)
	}
	var sdp string
	if err = e.hear(webrtc.SDPTypeOffer, r.Body); err == nil {
		sdp, err = e.describe(e.conn.CreateAnswer(nil))
	}
	if err != nil {
		http.Error(w, errors.Join(err, e.Close()).Error(), http.StatusBadRequest)
		return
	}
	_, _ = io.WriteString(w, sdp) // if that fails, the channel never opens
	go func() {
		if e.open() == nil {
			echo.Serve(e)
		}
	}()
}
