//go:build faketime

// This file is added to package runtime in a program in virtual time. It keeps
// the one thread from showing the race detector an order that several would not have.

package runtime

import (
	"internal/stringslite"
	"unsafe"
)

// simFire runs a timer's function. To the detector all timers are one goroutine, so their channels would put all who read them in order.
func simFire(isChan bool, f func(any, uintptr, int64), arg any, seq uintptr, delay int64) {
	if raceenabled && isChan {
		getg().raceignore++
	}
	f(arg, seq, delay)
	if raceenabled && isChan {
		getg().raceignore--
	}
}

// simFollowSetter keeps the order that simFire must not lose: who reads a timer's channel comes after who has set it.
func simFollowSetter(t *timer) {
	if raceenabled {
		raceacquire(unsafe.Pointer(t))
	}
}

// SimDropsPooled is true for the buffers of Go's own formatters, which would pass through every goroutine that formats anything.
func SimDropsPooled(x any) bool {
	name := toRType(efaceOf(&x)._type).string()
	return stringslite.HasPrefix(name, "*fmt.") || stringslite.HasPrefix(name, "*json.") || stringslite.HasPrefix(name, "*jsontext.")
}

// SimClose closes a channel of the patch's own, and puts nothing in order.
func SimClose(c chan struct{}) {
	getg().raceignore++
	close(c)
	getg().raceignore--
}
