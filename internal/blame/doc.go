// Package blame turns the differences between two builds into findings: a cause,
// the process in which it was born, and the line of source to edit.
//
// It takes the cheapest evidence that settles a difference: the value in the
// bytes, then the field of a format, and only then more builds. What none of them
// explains is reported as unknown, and a line is named only where it ranks clearly.
//
// [Explain] has three steps:
//
//   - scan.go reads each difference as leaks, and gives a cause to those whose bytes
//     or field show one. leaf.go holds the order in which that is tried.
//   - rebuild.go settles the rest by more builds, which trial.go chooses. What is
//     mixed with chance shows in no rebuild, so mixtures.go looks for it in the trace.
//   - findings.go groups the leaks by their line of source, which locate.go finds: it
//     walks back through the trace (walk.go), ties lines to the output (ties.go),
//     and ranks the readers that the variations' clues name (candidates.go), less
//     those whose value cannot have got there (bystanders.go).
//
// A leaf is the innermost file, member, section or field that holds a difference.
package blame
