package driver

import "time"

// A Meter is a [Life] that tells what it uses. To ask is cheap, and changes nothing.
type Meter interface{ Usage() Usage }

// Usage is that of a program's processes together, without its display. What a driver cannot tell is 0.
type Usage struct {
	// CPU is the time so far of those that are left.
	CPU time.Duration
	// Memory is the bytes that they have resident, apart from files.
	Memory              int64
	Goroutines, Threads int
}

// An Inventory is a [Life] that can list what it holds. The list is the same in every run of a seed, and to ask changes nothing.
type Inventory interface {
	Holdings() (Holdings, error)
	// Trace has Holdings tell from now on where memory was allocated, if the driver can. That is slow.
	Trace(on bool)
}

// A Resource is something that a program can leak. Its name is in the singular.
type Resource string

// The resources.
const (
	Goroutine  Resource = "goroutine"
	Thread     Resource = "thread"
	Child      Resource = "child process"
	Descriptor Resource = "descriptor"
	// LiveBytes are still in use after a collection of garbage, and MappedBytes may be garbage.
	LiveBytes   Resource = "live byte"
	MappedBytes Resource = "mapped byte"
)

// An Origin is some of a resource that came about in one way.
type Origin struct {
	Resource Resource
	// From goes after the resource's name, as "started at main.go:12" does.
	From string
}

// Holdings has how much there is of each origin.
type Holdings map[Origin]Holding

// A Holding is all of one origin.
type Holding struct {
	Amount int64
	// Detail ends a message.
	Detail string
}

// Add adds to an origin, which keeps its first detail.
func (h Holdings) Add(r Resource, from string, amount int64, detail string) {
	held, known := h[Origin{r, from}]
	if held.Amount += amount; !known {
		held.Detail = detail
	}
	h[Origin{r, from}] = held
}
