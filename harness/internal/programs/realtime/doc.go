// Package realtime runs any program on a netsim network, on the wall clock. It
// needs Linux, and no root.
//
// Each machine has a user, network, mount and process namespace of its own.
// The first process in them is this program again, the keeper. It sets them up,
// starts the user's program and its Xvfb, and signals all that they start. It
// exits when its socket to the lab closes, and Linux then kills the rest.
//
// The machine's one interface is an end of a veth pair. The lab reads IP packets
// from the other end, carries them over netsim's links, and writes them into the
// machine that they reach. The machine has no other way to any network.
package realtime
