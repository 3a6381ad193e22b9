//go:build linux

package realtime

import (
	"encoding/json"
	"io"
	"net"
	"os"

	"golang.org/x/sys/unix"
)

// A channel carries JSON messages and open files between the lab and a keeper.
type channel struct{ *net.UnixConn }

// maxMessage is more than a socket's buffer lets through by default.
const maxMessage = 256 << 10

// newChannel takes over a sequenced-packet socket.
func newChannel(socket *os.File) (channel, error) {
	defer func() { _ = socket.Close() }()
	conn, err := net.FileConn(socket)
	if err != nil {
		return channel{}, err
	}
	return channel{conn.(*net.UnixConn)}, nil
}

func (c channel) send(message any, files ...*os.File) error {
	data, err := json.Marshal(message)
	if err != nil {
		return err
	}
	var fds []int
	for _, f := range files {
		if err := withFd(f, func(fd int) error { fds = append(fds, fd); return nil }); err != nil {
			return err
		}
	}
	var rights []byte
	if len(fds) > 0 {
		rights = unix.UnixRights(fds...)
	}
	_, _, err = c.WriteMsgUnix(data, rights, nil)
	return err
}

func (c channel) receive(message any) (files []*os.File, err error) {
	data, control := make([]byte, maxMessage), make([]byte, unix.CmsgSpace(4*4))
	size, controlSize, _, _, err := c.ReadMsgUnix(data, control)
	if err != nil {
		return nil, err
	}
	if size == 0 {
		return nil, io.EOF
	}
	controls, err := unix.ParseSocketControlMessage(control[:controlSize])
	if err != nil {
		return nil, err
	}
	for _, rights := range controls {
		fds, err := unix.ParseUnixRights(&rights)
		if err != nil {
			return nil, err
		}
		for _, fd := range fds {
			files = append(files, os.NewFile(uintptr(fd), "a passed file"))
		}
	}
	return files, json.Unmarshal(data[:size], message)
}

// withFd calls f with a file's descriptor. File.Fd would make the file blocking.
func withFd(file *os.File, f func(fd int) error) error {
	raw, err := file.SyscallConn()
	if err != nil {
		return err
	}
	if controlErr := raw.Control(func(fd uintptr) { err = f(int(fd)) }); controlErr != nil {
		return controlErr
	}
	return err
}
