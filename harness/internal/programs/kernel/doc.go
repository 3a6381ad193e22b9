// Package kernel is Linux's sockets for programs in virtual time, on netsim's hosts.
// It knows no driver. No call blocks: one that would gives EAGAIN, and [File.Watch]
// tells the driver when to try again. Descriptors and their flags are the driver's too.
//
// Its judge is Linux itself: see the differential test.
package kernel
