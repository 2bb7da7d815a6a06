package spec

// Jobs says in which order processes that run side by side get to what they share. A
// process waits for its turn before it appends to a file, before it first writes to a
// standard output that another has too, before it opens a file that another has written
// meanwhile, and as it ends. It waits only while the others make headway, and never for
// long, so no order can lock a command up.
type Jobs struct {
	Order JobOrder
	// Contested names files, without their folders, at which the first to come waits
	// too. See [Trace.Contested].
	Contested []string
}

// JobOrder is an order for processes that run side by side.
type JobOrder int

// The orders of jobs.
const (
	// AnyOrder leaves it to the kernel.
	AnyOrder JobOrder = iota
	// OldestFirst is the order in which they were started, as if there were one CPU.
	OldestFirst
	// YoungestFirst turns that round, and lets them take turns at a file that they contest.
	YoungestFirst
	// OneByOne is OldestFirst at every file and with more patience. It is the same in
	// every run, and leaves little to run side by side.
	OneByOne
)
