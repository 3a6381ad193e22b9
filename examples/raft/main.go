// Raft is one node of a hashicorp/raft cluster over TCP, with its log on disk.
// The leader adds five entries a second, and each node prints a running hash of them.
//
//	raft OWN-NAME ALL-NAMES...
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"log"
	"math/rand/v2"
	"net"
	"os"
	"time"

	"github.com/hashicorp/raft"
	bolt "github.com/hashicorp/raft-boltdb/v2"
)

// A ledger is the state that the nodes must agree on.
type ledger struct {
	Tick int    `json:"tick"`
	Hash uint32 `json:"hash"`
}

func (l *ledger) Apply(entry *raft.Log) any {
	l.Tick, l.Hash = l.Tick+1, crc32.Update(l.Hash, crc32.IEEETable, entry.Data)
	fmt.Printf("treadlab-state {\"tick\":%d,\"hash\":%d}\n", l.Tick, l.Hash)
	return nil
}

func (l *ledger) Snapshot() (raft.FSMSnapshot, error) { return snapshot(*l), nil }

func (l *ledger) Restore(from io.ReadCloser) error {
	return errors.Join(json.NewDecoder(from).Decode(l), from.Close())
}

type snapshot ledger

func (snapshot) Release() {}

func (s snapshot) Persist(to raft.SnapshotSink) error {
	return errors.Join(json.NewEncoder(to).Encode(s), to.Close())
}

func main() {
	node, err := join(os.Args[1], os.Args[2:])
	if err != nil {
		log.Fatal(err)
	}
	for range time.Tick(200 * time.Millisecond) {
		if node.State() == raft.Leader {
			node.Apply(fmt.Append(nil, rand.Int()), time.Second)
		}
	}
}

func join(name string, all []string) (*raft.Raft, error) {
	config := raft.DefaultConfig()
	config.LocalID, config.LogLevel = raft.ServerID(name), "info"
	// Snapshots are frequent, so that a node that was away needs one.
	config.SnapshotInterval, config.SnapshotThreshold, config.TrailingLogs = 5*time.Second, 20, 20
	own, err := net.ResolveTCPAddr("tcp", name+":7000")
	if err != nil {
		return nil, err
	}
	transport, transportErr := raft.NewTCPTransport(":7000", own, 3, 10*time.Second, os.Stderr)
	store, storeErr := bolt.NewBoltStore("log.db")
	snapshots, snapshotsErr := raft.NewFileSnapshotStore(".", 2, os.Stderr)
	if err := errors.Join(transportErr, storeErr, snapshotsErr); err != nil {
		return nil, err
	}
	var cluster raft.Configuration
	for _, name := range all {
		cluster.Servers = append(cluster.Servers, raft.Server{ID: raft.ServerID(name), Address: raft.ServerAddress(name + ":7000")})
	}
	if err := raft.BootstrapCluster(config, store, store, snapshots, transport, cluster); err != nil && !errors.Is(err, raft.ErrCantBootstrap) {
		return nil, err
	}
	return raft.NewRaft(config, new(ledger), store, store, snapshots, transport)
}
