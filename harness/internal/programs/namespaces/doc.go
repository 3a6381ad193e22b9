// Package namespaces gives a peer a machine of its own: a user, pids, a host
// name, a network with no way out, and its own view of the files. It needs
// Linux, and no root.
package namespaces
