package realnet

import "os"

// Windows has no SIGSTOP, so there a frozen process only holds its game still.
func suspend(*os.Process) {}
func resume(*os.Process)  {}
