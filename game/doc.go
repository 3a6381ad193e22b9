// Package game is the tank game. A [Peer] is one process of it with no
// I/O: a driver gives it the time, datagrams and input, and takes its datagrams
// and frames. Package live drives one over real UDP, and the lab drives many on
// a virtual network.
package game
