// This file is added to Ebitengine's internal/vmguest. It has the exchange with
// the lab, whose side of it is the lab's package vmguest. Both ways it is gob.

package vmguest

import (
	"bytes"
	"encoding/gob"
	"image"
	"sync"
	"syscall"

	"github.com/hajimehoshi/ebiten/v2/internal/graphicsdriver"
	"github.com/hajimehoshi/ebiten/v2/internal/vmprotocol"
)

// A SimSize is a window's, with its scale in thousandths.
type SimSize struct{ Width, Height, Scale int }

// A SimReport goes to the lab. One of its fields is set, but Failure comes with Closed.
type SimReport struct {
	Frame            *SimFrame
	Sound            *SimSound
	Graphics         []vmprotocol.GraphicsCommand
	Read             *SimRead
	Warning, Failure string
	Text             string
	Closed           bool
}

// A SimFrame says that the game waits for the next refresh.
type SimFrame struct {
	Size             SimSize
	Shown, TookInput bool
	Field            int64
}

// A SimSound is the next samples of one audio player.
type SimSound struct {
	Player  int64
	Rate    int
	Volume  float64
	Samples []byte
	Ended   bool
}

// A SimRead asks for pixels.
type SimRead struct {
	Image   graphicsdriver.ImageID
	Regions []image.Rectangle
}

// The kinds of input that the lab adds to vmprotocol's.
const (
	SimMoveCursorBy vmprotocol.HostMessageKind = 100
	SimCloseWindow  vmprotocol.HostMessageKind = 101
)

// SimNews is a refresh of the display, or an answer.
type SimNews struct {
	Size          SimSize
	Input         []vmprotocol.HostMessage
	DrawEveryTick bool
	OnlyText      bool
	Pixels        [][]byte
	Err           string
}

var (
	// SimRefreshes has one for each SimFrame.
	SimRefreshes = make(chan SimNews, 1)

	// SimLock is held while a report is sent.
	SimLock       sync.Mutex
	simIn, simOut bytes.Buffer
	simDecoder    = gob.NewDecoder(&simIn)
	simEncoder    = gob.NewEncoder(&simOut)
)

func init() {
	syscall.SimFromWindow = func(data []byte) { SimRefreshes <- simDecode(data) }
}

func simDecode(data []byte) (news SimNews) {
	simIn.Write(data)
	if err := simDecoder.Decode(&news); err != nil {
		panic(err)
	}
	return news
}

func simSend(r *SimReport, asks bool) []byte {
	if err := simEncoder.Encode(r); err != nil {
		panic(err)
	}
	return syscall.SimToWindow(simOut.Next(simOut.Len()), asks)
}

// SimTell sends a report.
func SimTell(r SimReport) {
	SimLock.Lock()
	defer SimLock.Unlock()
	simSend(&r, false)
}

// SimAsk has the lab answer one at once. The answer to an empty one is the script's settings.
func SimAsk(r SimReport) SimNews {
	SimLock.Lock()
	defer SimLock.Unlock()
	return simDecode(simSend(&r, true))
}
