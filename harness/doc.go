// Package harness is what the commands call: [Run] runs Lua scripts
// against the game and writes a report, [Merge] joins the reports of shards,
// and [Diff] compares what runs have left behind.
//
// Tests run in worker processes, which are the calling program started again.
// A program that calls Run must call [Work] when it is started with
// RunOptions.WorkerArgs.
package harness
