package vmguest

import (
	"bufio"
	"cmp"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"

	"github.com/treadlab/treadlab/harness/internal/child"
	"github.com/treadlab/treadlab/harness/internal/programs/screen/vmguest/renderer"
	"github.com/treadlab/treadlab/harness/internal/programs/screen/xdisplay"
)

// A host is a renderer's process with its display. The lab is its one guest, and does each job as a tick.
type host struct {
	display *xdisplay.Server
	process *child.Process
	to      *gob.Encoder
	from    *gob.Decoder
	shaders int // how many of the sources it has
	err     error
}

// shared serves all the tests of a worker, and ends with it.
var shared *host

func sharedHost(ctx context.Context) (_ *host, err error) {
	if shared == nil || shared.err != nil {
		shared, err = startHost(ctx)
	}
	return shared, err
}

// rendererCommand starts a display, and gives the command of a renderer that does a job on it.
func rendererCommand(ctx context.Context, job string) (*xdisplay.Server, *exec.Cmd, error) {
	if !renderer.Included {
		return nil, nil, errors.New("this treadlab was built with -tags nowindow, so it cannot draw an Ebitengine game's frames; use an ordinary build")
	}
	// With threads of its own, Mesa 22's llvmpipe crashes now and then on a busy machine.
	env := append(os.Environ(), "LIBGL_ALWAYS_SOFTWARE=1", "LP_NUM_THREADS=0")
	display, err := xdisplay.Start(ctx, xdisplay.Config{Env: env})
	if err != nil {
		return nil, nil, err
	}
	cmd := child.Self()
	cmd.Env = append(append(env, display.Env()...), renderer.Mark+"="+job, "GOMAXPROCS=1")
	return display, cmd, nil
}

// RendererName is that of the OpenGL which draws every program's screen here, such as
// "llvmpipe (LLVM 15.0.6, 256 bits)". It is empty if it cannot be found out.
var RendererName = sync.OnceValue(func() string {
	display, cmd, err := rendererCommand(context.Background(), renderer.TellName)
	if err != nil {
		return ""
	}
	defer display.Close()
	var name strings.Builder
	cmd.Stdout = &name
	if process, err := child.Start(cmd); err == nil {
		process.Wait()
	}
	return name.String()
})

func startHost(ctx context.Context) (*host, error) {
	display, cmd, err := rendererCommand(ctx, renderer.Draw)
	if err != nil {
		return nil, err
	}
	h := &host{display: display}
	process, input, output, err := child.StartPiped(cmd)
	if err != nil {
		display.Close()
		return nil, err
	}
	reader := bufio.NewReaderSize(output, 64<<10)
	h.process, h.to, h.from = process, gob.NewEncoder(input), gob.NewDecoder(reader)
	defer context.AfterFunc(ctx, process.Kill)()
	if _, err = reader.Discard(len(handshake)); err == nil {
		_, err = io.WriteString(input, handshake)
	}
	return h, h.check(err)
}

// check ends the renderer after its first error.
func (h *host) check(err error) error {
	if err != nil && h.err == nil {
		h.process.Kill()
		h.process.Wait()
		h.display.Close()
		said, _, _ := strings.Cut(strings.TrimSpace(h.process.Stderr.Take()), "\n\n")
		h.err = fmt.Errorf("the renderer of Ebitengine's frames has failed: %s. It needs %s", cmp.Or(said, err.Error()), xdisplay.Needs)
	}
	return h.err
}

func (h *host) render(ctx context.Context, commands []command, query *guestMessage) (pixels [][]byte, err error) {
	if h.err != nil {
		return nil, h.err
	}
	defer context.AfterFunc(ctx, h.process.Kill)()
	var m hostMessage
	for err == nil && m.Kind != advanceTick {
		m = hostMessage{}
		if err = h.from.Decode(&m); err == nil && m.Kind != advanceTick {
			err = h.to.Encode(&guestMessage{Kind: done})
		}
	}
	var shaders []command
	for ; h.shaders < len(sources); h.shaders++ {
		shaders = append(shaders, command{Kind: newShader, ShaderID: shaderID(h.shaders + 1), ShaderSource: sources[h.shaders]})
	}
	err = cmp.Or(err, h.to.Encode(&guestMessage{Kind: graphics, GraphicsCommands: append(shaders, commands...)}))
	if query != nil {
		err = cmp.Or(err, h.to.Encode(query), h.from.Decode(&m))
	}
	if m.Err != "" {
		err = errors.New(m.Err)
	}
	return m.Pixels, h.check(cmp.Or(err, h.to.Encode(&guestMessage{Kind: done})))
}
