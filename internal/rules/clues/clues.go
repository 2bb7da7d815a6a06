// Package clues is the vocabulary in which rules say what reads the machine: programs,
// source text, and the languages of builds. A clue only orders the suspects: it proves nothing.
package clues

// Random is the cause of what differs though nothing is varied. It has clues
// like a variation's.
const Random = "random"

// Clues says how a build comes to read a variation's values. Patterns are in the
// syntax of package regexp.
type Clues struct {
	Commands []Command
	Calls    []Call
}

// Reader is what a [Command] and a [Call] have in common.
type Reader struct {
	// Unless matches a statement in which the reader is harmless.
	Unless string
	// Fields lists the fields that it can leak. None means all.
	Fields []string
	// Formats lists the containers in whose headers it stores the value, by their
	// names in package diffing. Such a reader explains nothing else.
	Formats []string
	// Shape matches the value as it comes out, where that is always alike.
	Shape string
	// Weak marks a reader that most builds use without harm. It is blamed only
	// where something else ties it to the leak.
	Weak bool
}

// Command is a program that reads a variation's values.
type Command struct {
	// Programs are names without a folder, target triplet or version.
	Programs []string
	// Args, if set, must match the arguments, each of which has a space before it.
	Args string
	// Option matches the option that is at fault, which may be set far from the
	// line that runs the program.
	Option string
	Reader
}

// Call is source text that reads a variation's values.
type Call struct {
	// In lists the languages. None means all.
	In      []Language
	Pattern string
	// Compiled is set if the value is read when the file is compiled. Other calls
	// count only in code that the build runs.
	Compiled bool
	Reader
}

// The fields that name where a value was found, beside those of the canaries and
// of package diffing.
const (
	FieldClock     = "clock"
	FieldDebugInfo = "debug info"
	FieldAddress   = "address"
	FieldDrawn     = "value"
	FieldOrder     = "order"
	FieldPID       = "process id"
	FieldTempName  = "temporary name"
)
