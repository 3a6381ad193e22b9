//go:build !linux

package programs

import "github.com/treadlab/treadlab/harness/internal/programs/driver"

// Drivers all need Linux.
var Drivers []driver.Driver
