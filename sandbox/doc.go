// Package sandbox runs one command under a [Policy] and returns a [Trace].
//
// A policy decides what the command sees of the machine (uname, the clock, the
// order of folders, the CPUs, the user) and what it may touch. It holds for
// static and 32-bit programs too, and needs no privileges. The sandbox guards
// against accidents. It is no defence against a hostile command.
//
// Each run is watched by a supervisor, which is the calling program started
// again. This package takes that process over while it is being initialised, so
// main needs no special call. [Run] may be called from many goroutines at once.
package sandbox
