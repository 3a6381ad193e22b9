package rig

import "github.com/treadlab/treadlab/netsim"

// virtual is the backend whose clock and network are netsim's.
type virtual struct{ *netsim.Network }

// A VirtualMachine is a machine of the virtual network.
type VirtualMachine struct{ *netsim.Host }

func (v virtual) AddMachine(c netsim.HostConfig) (Machine, error) {
	host, err := v.AddHost(c)
	return VirtualMachine{host}, err
}

func (v virtual) Cut(from, to Machine) {
	v.Network.Cut(from.(VirtualMachine).Host, to.(VirtualMachine).Host)
}

// Rebind implements Machine.
func (m VirtualMachine) Rebind() error {
	m.Host.Rebind()
	return nil
}
