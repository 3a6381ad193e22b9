//go:build faketime

// This file is added to package syscall in a program in virtual time. It lists the
// program's goroutines and memory for the lab, whose side of it is gosim/census.go.

package syscall

import "runtime"

// simLookAt does what an opLook asks for.
func simLookAt(subject int64) {
	const screen, holdings, traceOn, traceOff = 0, 1, 2, 3
	switch subject {
	case screen:
		simFork()
	case holdings:
		look := SimLook
		SimLook = simListHoldings
		simFork()
		SimLook = look
	case traceOn:
		runtime.MemProfileRate = 1
	case traceOff:
		runtime.MemProfileRate = 0
	}
}

// simListHoldings runs in a copy of the process. It prints the memory in the form of goroutines, after those.
func simListHoldings(bool) bool {
	stacks := make([]byte, 64<<10+runtime.NumGoroutine()<<12)
	faketimeWrite(1, stacks[:runtime.Stack(stacks, true)])
	if runtime.MemProfileRate != 1 {
		return true
	}
	for range 3 { // a pool keeps what it has through one, and a finalizer through another
		runtime.GC()
	}
	runtime.MemProfileRate = 0
	count, _ := runtime.MemProfile(nil, false)
	records := make([]runtime.MemProfileRecord, count+100)
	count, _ = runtime.MemProfile(records, false)
	var text []byte
	for _, r := range records[:count] {
		text = append(text, "\nbytes "+simDigits(r.InUseBytes())+"\n"...)
		for frames, more := runtime.CallersFrames(r.Stack()), true; more; {
			var f runtime.Frame
			f, more = frames.Next()
			text = append(text, f.Function+"(...)\n\t"+f.File+":"+simDigits(int64(f.Line))+"\n"...)
		}
	}
	faketimeWrite(1, text)
	return true
}

func simDigits(n int64) string {
	if n < 10 {
		return string(rune('0' + n))
	}
	return simDigits(n/10) + simDigits(n%10)
}
