// Package record fills in a trace.
package record

import (
	"time"

	"github.com/sandrepro/sandrepro/sandbox/internal/wire"
	"github.com/sandrepro/sandrepro/sandbox/spec"
)

// Recorder fills in a Trace. Its memory follows the processes and the distinct
// files that each has used, not the number of calls.
type Recorder struct {
	Trace  spec.Trace
	Envs   wire.Environments
	Detail spec.Detail
	tick   int32
	files  map[string]int32
	// uses follows Trace.Files.
	uses     []use
	notFound map[string]bool
	denied   map[spec.DenialKind]map[string]bool
}

// use tells apart the contents that a file has had.
type use struct {
	// last is the process that used it last, counted from 1.
	last, version int32
}

// Entry is a living process's part of the trace.
type Entry struct {
	Index       int
	Observed    spec.Facts
	hasChildren bool
	// seen holds its accesses, with the files' versions in place of their times.
	seen map[spec.Access]bool
}

// New starts an empty trace.
func New(detail spec.Detail) Recorder {
	return Recorder{Detail: detail, files: map[string]int32{}, notFound: map[string]bool{}, denied: map[spec.DenialKind]map[string]bool{}}
}

func (r *Recorder) now() int32 { r.tick++; return r.tick }

// Born takes a nil parent for the command itself.
func (r *Recorder) Born(p, parent *Entry, pid int) {
	if r.Detail == spec.RecordNothing {
		return
	}
	entry := spec.Process{Parent: -1, PID: pid, Forked: true, Stdin: -1, Stdout: -1, Stderr: -1, Start: int(r.now()), Began: time.Since(r.Trace.Start)}
	if parent != nil {
		entry.Parent, parent.hasChildren = parent.Index, true
	}
	*p = Entry{Index: len(r.Trace.Processes)}
	r.Trace.Processes = append(r.Trace.Processes, entry)
}

// Execed returns the entry for a process's new program.
func (r *Recorder) Execed(p *Entry) *spec.Process {
	if old := &r.Trace.Processes[p.Index]; !old.Forked || len(old.Accesses) > 0 || p.hasChildren {
		r.Ended(p, 0, 0)
		r.Born(p, &Entry{Index: p.Index}, old.PID)
	}
	p.Observed = 0
	entry := &r.Trace.Processes[p.Index]
	entry.Forked = false
	return entry
}

// Ended closes a process's entry.
func (r *Recorder) Ended(p *Entry, exitCode int, cpu time.Duration) {
	if r.Detail > spec.RecordNothing {
		entry := &r.Trace.Processes[p.Index]
		entry.End, entry.Observed = int(r.now()), p.Observed
		entry.Ended, entry.ExitCode, entry.CPU = time.Since(r.Trace.Start), exitCode, cpu
	}
}

// File is a path's place in Trace.Files.
func (r *Recorder) File(path string) int32 {
	index, known := r.files[path]
	if !known {
		index = int32(len(r.Trace.Files))
		r.files[path] = index
		r.Trace.Files, r.uses = append(r.Trace.Files, path), append(r.uses, use{})
	}
	return index
}

// Handed notes that a process was started with a file open.
func (r *Recorder) Handed(p *Entry, file int32) int {
	if file >= 0 {
		r.uses[file].last = int32(p.Index + 1)
	}
	return int(file)
}

// Access notes a use of a file, unless it tells nothing new.
func (r *Recorder) Access(p *Entry, access spec.Access) {
	if access.File < 0 {
		return
	}
	use := &r.uses[access.File]
	if access.Kind != spec.Read && access.Kind != spec.Listed && use.last != int32(p.Index+1) {
		use.version++
	}
	use.last, access.At = int32(p.Index+1), use.version
	if p.seen[access] {
		return
	}
	if p.seen == nil {
		p.seen = map[spec.Access]bool{}
	}
	p.seen[access] = true
	access.At = r.now()
	entry := &r.Trace.Processes[p.Index]
	entry.Accesses = append(entry.Accesses, access)
}

// Missing notes a path that was not found.
func (r *Recorder) Missing(path string) {
	if !r.notFound[path] && len(r.notFound) < spec.MaxMissing {
		r.notFound[path] = true
		r.Trace.Missing = append(r.Trace.Missing, path)
	}
}

// Deny notes a refusal.
func (r *Recorder) Deny(denial spec.Denial) {
	if r.denied[denial.Kind] == nil {
		r.denied[denial.Kind] = map[string]bool{}
	}
	if targets := r.denied[denial.Kind]; !targets[denial.Target] && len(targets) < spec.MaxDenials {
		targets[denial.Target] = true
		r.Trace.Denials = append(r.Trace.Denials, denial)
	}
}
