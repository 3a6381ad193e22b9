//go:build faketime

// This file is added to each package in which a loop may wait for another goroutine, under that package's name.

package guest

import _ "unsafe"

//go:linkname simSpin runtime.simSpin
func simSpin(work int)
