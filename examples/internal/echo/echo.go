// Package echo is the game that the transport examples share: a client sends
// numbered messages over a stream, and checks that each comes back whole.
package echo

import (
	"bytes"
	"fmt"
	"io"
	"log"
	"time"
)

// Patience is how long either side waits for the other.
const Patience = 10 * time.Second

// A Stream is one connection.
type Stream interface {
	io.ReadWriteCloser
	SetReadDeadline(time.Time) error
}

// Serve sends back all that comes, until the stream fails or falls silent.
func Serve(s Stream) {
	defer s.Close() //nolint:errcheck // it has failed already
	for buffer := make([]byte, 1<<16); s.SetReadDeadline(time.Now().Add(Patience)) == nil; {
		n, err := s.Read(buffer)
		if err == nil {
			_, err = s.Write(buffer[:n])
		}
		if err != nil {
			log.Print("a client has gone: ", err)
			return
		}
	}
}

// Play connects, and connects again whenever that fails. It panics if a reply is wrong.
func Play(dial func() (Stream, error)) {
	for ; ; time.Sleep(time.Second) {
		s, err := dial()
		if err == nil {
			log.Print("connected")
			err = exchange(s)
			_ = s.Close() // it has failed already
		}
		log.Print("trying again: ", err)
	}
}

func exchange(s Stream) error {
	for n := 1; ; n++ {
		sent, began := bytes.Repeat(fmt.Appendf(nil, "%07d ", n), 1+n%5*60), time.Now()
		if _, err := s.Write(sent); err != nil {
			return err
		}
		if err := s.SetReadDeadline(began.Add(Patience)); err != nil {
			return err
		}
		reply := make([]byte, len(sent))
		if _, err := io.ReadFull(s, reply); err != nil {
			return err
		}
		if !bytes.Equal(reply, sent) {
			panic(fmt.Sprintf("reply %d is not what was sent", n))
		}
		log.Printf("reply %d after %d ms", n, time.Since(began).Milliseconds())
		time.Sleep(100 * time.Millisecond)
	}
}

// Calls makes a stream of a call that takes a message and gives its reply.
func Calls(call func(message []byte) (reply []byte, err error)) Stream { return &calls{call: call} }

type calls struct {
	bytes.Buffer
	call func([]byte) ([]byte, error)
}

func (c *calls) Write(message []byte) (int, error) {
	reply, err := c.call(message)
	c.Buffer.Write(reply)
	return len(message), err
}

func (*calls) SetReadDeadline(time.Time) error { return nil }
func (*calls) Close() error                    { return nil }
