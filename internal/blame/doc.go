// Package blame turns the differences between two builds into findings: a cause,
// the process in which it was born, and the line of source to edit.
//
// It takes the cheapest evidence that settles a difference: the value in the
// bytes, then the field of a format, and only then more builds. What none of them
// explains is reported as unknown, and a line is named only where it ranks clearly.
package blame
