//go:build !linux

package netsim

func newAlarm() alarm { return newTimerAlarm() }
