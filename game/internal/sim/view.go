package sim

// A View is all that one seat may see at one tick, but for the terrain, which
// it learns from events. Bots, snapshots and the screen have this and no more.
// Times are ticks at which something happens, not countdowns, so that a part
// in which nothing happened keeps its bytes.
type View struct {
	Tick    Tick
	Seat    Seat
	Outcome Outcome
	Own     OwnTank // zero for NoSeat

	ForestSight int32 // the share of an eye's range that reaches into forest, in thousandths

	// What is in sight now, the seat's own things included.
	Eyes   []Eye
	Tanks  []TankView // at most one for each seat
	Wrecks []TankView // not yet buried, of seats that have a new tank by now
	Drones []DroneView
	Shells []ShellView
	Squads []SquadView

	// What was last seen, and what everyone is told.
	Pillboxes []PillboxView
	Depots    []DepotView // each seat's home by seat, of all MaxSeats, and then the centre's
	Mines     []MineView
	Pads      []Point
	Roster    []Standing // by seat

	Skirmish SkirmishView
}

// Outcome says whether the match is over, and who won.
type Outcome struct {
	Over   bool
	Winner Seat // the best seat of the winning side; NoSeat for a draw
}

// Hull is all that driving reads and writes, so that a client can predict it.
type Hull struct {
	At      Point
	Heading Angle
	Speed   Dist
	Route   []Tile // the corners still ahead; never changed in place, so copies may share it
}

// OwnTank is what a pilot knows of its own tank.
type OwnTank struct {
	Hull   Hull
	Nudges int32 // counts the times that the known map changed, or the hull by anything but Drive over it

	Alive    bool
	DiedAt   Tick
	Deaths   int32
	Armor    int32
	Shells   int32
	Fuel     int32
	Material int32
	Bay      [DroneKinds]int32
	Bubble   Dist

	LoadedAt   Tick // the gun can fire from this tick on
	GraceUntil Tick
	HitAt      Tick // when it last lost armor; 0 for never
	Warning    bool // a hostile drone is inside the detection ring

	Men       int32
	Job       Job
	JobAt     Tile
	JobDoneAt Tick // 0 while the squad is not yet at work
}

// Job is what a squad is doing.
type Job int32

// The jobs.
const (
	JobAboard Job = iota
	JobReturn
	JobHarvest
	JobWall
	JobRoad
	JobMine
	JobBuild
	JobRepair
	JobCapture
)

// jobNames has each job's name, by its number.
var jobNames = []string{"aboard", "return", "harvest", "wall", "road", "mine", "pillbox", "repair", "capture"}

func (j Job) String() string { return jobNames[j] }

// An Eye is something of the seat's side that sees.
type Eye struct {
	At    Point
	Range Dist
	Drone bool // or a flare
}

// TankView is a tank in sight, or its wreck.
type TankView struct {
	Seat    Seat
	At      Point
	Heading Angle
	Turret  Angle
	Speed   Dist
	Armor   int32
	Wreck   bool
	DiedAt  Tick // of a wreck
}

// DroneKind is one of the three drones.
type DroneKind int32

// The drones.
const (
	Recon DroneKind = iota
	Interceptor
	Strike
	DroneKinds = 3
)

// DroneNames has each kind's name, by its number.
var DroneNames = []string{"recon", "interceptor", "strike"}

func (k DroneKind) String() string { return DroneNames[k] }

// Task is what a drone is doing.
type Task int32

// The tasks.
const (
	TaskUnknown Task = iota // another seat's drone
	TaskOut                 // on its way
	TaskCircle
	TaskStation
	TaskChase
	TaskHome
)

// taskNames has each task's name, by its number.
var taskNames = []string{"unknown", "outbound", "circling", "station", "chasing", "homing"}

func (t Task) String() string { return taskNames[t] }

// DroneView is a drone in sight. Only its owner is told Task, Link and EmptyAt.
type DroneView struct {
	ID      ID
	Owner   Seat // NoSeat in a swarm
	Kind    DroneKind
	At      Point
	Heading Angle
	Task    Task
	Link    int32 // in thousandths
	EmptyAt Tick  // when its battery runs out
}

// ShellView is a shell in flight. Only the side that fired it is told the
// fields from Ours on.
type ShellView struct {
	ID      ID
	Weapon  Weapon
	At      Point
	Heading Angle

	Ours    bool
	From    Point
	Aim     Point // not where it will land: the scatter stays hidden
	Spotted bool
	FiredAt Tick
	LandsAt Tick
}

// SquadView is a squad on foot, in sight.
type SquadView struct {
	Owner   Seat
	At      Point
	Men     int32
	Working bool
}

// PillboxView is a pillbox as it was last seen.
type PillboxView struct {
	ID     ID
	At     Tile
	Owner  Seat
	Health int32
}

// DepotView is a depot as it was last seen.
type DepotView struct {
	At      Tile
	Owner   Seat
	Taker   Seat // who is capturing it, while in sight
	TakenAt Tick // when that will be done
}

// MineView is a mine that the seat knows of.
type MineView struct {
	At    Tile
	Owner Seat
}

// Standing is a seat's line in the roster.
type Standing struct {
	Name   string
	Pilot  Pilot
	Alive  bool
	Score  int32
	Kills  int32
	Deaths int32

	GraceUntil Tick // bots leave its tank alone before this tick
}
