package main

// A row is one command of treadlab's to time.
type row struct {
	name string
	// command is split at its spaces. In it and in env, $WORK is a folder that lasts for the
	// row's runs, and $FRESH one that is new for each.
	command string
	// dir is where it runs, if not in the checkout's top folder.
	dir string
	env []string
	// setUp has commands to run once before, and edit is a Go file to write anew before each run.
	setUp []string
	edit  string
	// needs names the programs without which it is skipped.
	needs []string
	// failsWith is set if the command must fail, and is a part of what it prints then.
	failsWith string
	// count is how many seeds, clients or calls share its cost.
	count int
	// real also times it with --real, and memory also measures that.
	real, memory bool
}

const (
	run      = "run --timeout 10m --report $WORK/report "
	tanks    = run + "scripts/bench/speed.lua --jobs 1 --tags "
	programs = run + "scripts/bench/programs.lua --jobs 1 --tags "
	features = run + "scripts/bench/features.lua --jobs 1 --tags "
	example  = run + "--jobs 1 "
	shard    = "run scripts/bench/features.lua --tags report --seeds 1..5000 --shard "
)

var xvfb = []string{"Xvfb"}

var rows = []row{
	{name: "go-mesh", command: programs + "mesh", real: true},
	{name: "go-mesh-long", command: programs + "mesh --param length=10m"},
	{name: "ebitengine", command: features + "ebitengine", needs: xvfb, real: true},
	{name: "traced-node", command: example + "node60.lua", dir: "harness/internal/programs/traced/testdata", needs: []string{"node"}, real: true},
	{name: "traced-doom", command: example + "doom.lua", dir: "examples", needs: []string{"Xvfb", "chocolate-doom"}, real: true},
	{name: "traced-browser", command: example + "acorns.lua", dir: "examples", needs: []string{"Xvfb", "node", "chromium"}, real: true},

	{name: "crowd-udp-25", command: programs + "crowd_udp --param clients=25", count: 25, memory: true, real: true},
	{name: "crowd-udp-255", command: programs + "crowd_udp", count: 255, memory: true},
	{name: "crowd-together-255", command: programs + "crowd_udp --param join=together", count: 255, memory: true},
	{name: "crowd-tcp-25", command: programs + "crowd_tcp --param clients=25", count: 25, memory: true},
	{name: "crowd-tcp-255", command: programs + "crowd_tcp", count: 255, memory: true},
	{name: "crowd-script-25", command: programs + "crowd_script --param clients=25", count: 25, memory: true},
	{name: "crowd-script-255", command: programs + "crowd_script", count: 255, memory: true},
	{name: "tcp-bulk", command: programs + "bulk", real: true},
	{name: "tcp-bulk-lossy", command: programs + "bulk --param loss=0.001%"},

	{name: "build-cold", command: features + "start", env: []string{"XDG_CACHE_HOME=$FRESH", "GOCACHE=$FRESH/go"}},
	{name: "build-edit", command: programs + "mesh --param length=30s", edit: "scripts/bench/programs/mesh/edited.go"},
	{name: "build-warm", command: features + "start", real: true},
	{name: "start-up", command: features + "start --seeds 1..200", count: 200},

	{name: "state-lines", command: features + "states"},
	{name: "state-lines-crowd", command: programs + "crowd_states", count: 255},
	{name: "frames", command: features + "frames", needs: xvfb, count: 100, real: true},
	{name: "goldens", command: features + "goldens --golden $WORK/golden", setUp: []string{features + "goldens --golden $WORK/golden --update"}, needs: xvfb, count: 100},
	{name: "text", command: features + "text", needs: xvfb, count: 100},
	{name: "text-pixels", command: example + "pearls.lua --grep menu", dir: "examples", needs: []string{"Xvfb", "godot3", "tesseract"}},
	{name: "picture", command: features + "picture", needs: xvfb, count: 100},
	{name: "peek", command: features + "peek", count: 1000},
	{name: "shrink", command: run + "scripts/bench/features.lua --tags shrink --shrink --no-steps", failsWith: "shrunk to"},
	{name: "steps", command: features + "ebitengine --steps", needs: xvfb},
	{name: "race", command: programs + "mesh --race", needs: []string{"cc"}},
	{name: "cover", command: programs + "mesh --cover"},
	{name: "report", command: features + "report --seeds 1..5000", count: 5000, memory: true},
	{name: "merge", command: "report merge --out $WORK/report $WORK/1 $WORK/2", setUp: []string{shard + "1/2 --report $WORK/1", shard + "2/2 --report $WORK/2"}, count: 5000},

	{name: "tanks-solo", command: tanks + "solo", memory: true},
	{name: "tanks-3", command: tanks + "three", memory: true},
	{name: "tanks-3-long", command: tanks + "three_long", memory: true},
	{name: "tanks-16", command: tanks + "sixteen", memory: true},
	{name: "tanks-seeds", command: tanks + "minute --seeds 1..100", count: 100, memory: true},
	{name: "tanks-seeds-2-jobs", command: tanks + "minute --seeds 1..100 --jobs 2", count: 100},
	{name: "tanks-lab", command: run, memory: true},
}
