// Package ballast spaces out garbage collection while the heap is small. Go would else collect three
// times before main, in the command and again in each worker. Unlike a higher GOGC, it adds no more
// memory to a large test than to a small one.
//
// It imports nothing, so that it is set up before the libraries that make that garbage.
package ballast

// Weight is never touched, so it takes no memory itself.
var Weight = make([]byte, 16<<20)
