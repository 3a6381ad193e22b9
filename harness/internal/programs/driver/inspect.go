package driver

// Still is the Life of a process that stands still whenever the lab runs, so that its memory can be read.
type Still interface{ PID() int }

// Debuggable is the Life of such a process that a debugger can attach to.
type Debuggable interface {
	Still
	// ExpectDebugger has it never count as hung, since it may stand at a breakpoint.
	ExpectDebugger()
}
