package programs

import (
	"github.com/treadlab/treadlab/harness/internal/programs/driver"
	"github.com/treadlab/treadlab/harness/internal/programs/gosim"
	"github.com/treadlab/treadlab/harness/internal/programs/realtime"
	"github.com/treadlab/treadlab/harness/internal/programs/traced"
)

// Drivers are the ways to run a program, the best first.
var Drivers = []driver.Driver{gosim.Driver{}, traced.Driver{}, realtime.Driver{}}
