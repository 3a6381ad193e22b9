package main

import "github.com/urfave/cli/v2"

// commands lists every command, in the order that help shows them.
func commands() []*cli.Command {
	return []*cli.Command{
		initCommand(),
		runCommand(),
		playCommand(),
		serveCommand(),
		introduceCommand(),
		proxyCommand(),
		replayCommand(),
		diffCommand(),
		reportCommand(),
		completionCommand(),
		workerCommand(),
		peerCommand(),
	}
}
