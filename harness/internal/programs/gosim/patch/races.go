package patch

// raceEdits are for a build with the race detector. That takes two goroutines to be in order if they have used one
// channel, lock or pool. On one thread they share far more of those than they would on several, which would hide races.
var raceEdits = []edit{
	{"runtime/time.go", "\tf(arg, seq, delay)\n", "\tsimFire(t.isChan, f, arg, seq, delay)\n"},
	first("runtime/time.go", "(t *timer) maybeRunChan(", "simFollowSetter(t)"),
	first("runtime/time.go", "unblockTimerChan(", "simFollowSetter(c.timer)"),
	{"sync/pool.go", "runtime_randn(4) == 0", "runtime.SimDropsPooled(x)"},
	// Goroutines run in the same order as without the detector.
	{"runtime/proc.go", "const randomizeScheduler = raceenabled", "const randomizeScheduler = false"},
}
