// Package netsim puts UDP programs behind slow, lossy and crowded links.
//
// A [Link] says what happens to datagrams in each direction: delay, jitter,
// loss, duplication, reordering, corruption and a bottleneck. It runs on
// either of two clocks.
//
// A [Network] is a small internet on a virtual clock, with hosts, LANs, NATs
// and partitions. It runs as fast as the CPU allows, and one seed gives the
// same deliveries at the same times on every machine. Code that runs on it
// takes its datagrams from [Host.Listen] and its time from [Network.Now] and
// [Network.NewTimer].
//
// [Wrap] puts a link in front of any [net.PacketConn], on the wall clock.
//
// Every size and rate counts UDP payload alone, without IP or UDP headers,
// unless [Settings.Overhead] adds them.
package netsim
