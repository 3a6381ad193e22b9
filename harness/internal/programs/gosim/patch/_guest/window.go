//go:build faketime && ebitenginevmguest

// This file is added to package gob, which every Ebitengine guest has and few
// other packages import. Ebitengine's protocol does not carry the window's size.

package gob

import (
	"syscall"
	_ "unsafe"
)

//go:linkname simWindowSize github.com/hajimehoshi/ebiten/v2.WindowSize
func simWindowSize() (w, h int)

func init() { syscall.SimWindowSize = simWindowSize }
