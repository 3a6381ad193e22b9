package patch

// faultFiles says where the files of _guest go that serve a machine's faults.
var faultFiles = map[string]string{"holds.go": "runtime/sim_holds.go", "disk.go": "syscall/sim_disk_linux.go"}

// holdEdits add to the places at which a goroutine may be held up. Locks, atomic loads and selects are such places already.
var holdEdits = []edit{
	first("runtime/chan.go", "chansend1(", "simSpin(0)"),
	first("runtime/chan.go", "chanrecv1(", "simSpin(0)"),
	first("runtime/chan.go", "chanrecv2(", "simSpin(0)"),
	first("sync/waitgroup.go", "(wg *WaitGroup) Add(", "simSpin(0)"),
	first("internal/poll/fd_mutex.go", "(fd *FD) readLock(", "simSpin(0)"),
	first("internal/poll/fd_mutex.go", "(fd *FD) writeLock(", "simSpin(0)"),
}
