package spec

// Rehearsal takes from a run what would differ the next time, and lets one of its programs
// be exchanged. That shows what an output depends on. It needs [RecordReads].
type Rehearsal struct {
	// Seed, unless it is zero, decides all that getrandom, /dev/urandom and their kin give.
	// Keys made in such a run are no secrets.
	Seed uint64
	// Before counts, by name, the programs that ran before the command in a larger one. It then
	// draws what it would as a part of that.
	Before map[string]int
	// Frozen stops the clock at [Policy.TimeStart]. Each reading is then a call, which is slow.
	Frozen   bool
	StandIns []StandIn
}

// StandIn is a program that runs in place of another.
type StandIn struct {
	// Of is the command line that it replaces: a program's name without its folder, and
	// the arguments. Skip is the number of runs with that very line that come before.
	Of   []string
	Skip int
	// Program is an absolute path.
	Program string
}
