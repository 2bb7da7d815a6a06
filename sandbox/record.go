package sandbox

import (
	"os"
	"strings"

	"github.com/sandrepro/sandrepro/sandbox/internal/intercept"
)

// recorder fills in a Trace. Its memory follows the processes and the distinct
// files that each has used, not the number of calls.
type recorder struct {
	trace    Trace
	detail   Detail
	tick     int32
	files    map[string]int32
	notFound map[string]bool
	denied   map[DenialKind]map[string]bool
}

// recorded is a living process's part of the trace.
type recorded struct {
	index       int
	observed    Facts
	hasChildren bool
	// seen holds its accesses without their times.
	seen map[Access]bool
}

func newRecorder(detail Detail) recorder {
	return recorder{detail: detail, files: map[string]int32{}, notFound: map[string]bool{}, denied: map[DenialKind]map[string]bool{}}
}

func (r *recorder) now() int32 { r.tick++; return r.tick }

func (r *recorder) born(p, parent *recorded, pid int) {
	if r.detail == RecordNothing {
		return
	}
	entry := Process{Parent: -1, PID: pid, Forked: true, Stdin: -1, Stdout: -1, Start: int(r.now())}
	if parent != nil {
		entry.Parent, parent.hasChildren = parent.index, true
	}
	*p = recorded{index: len(r.trace.Processes)}
	r.trace.Processes = append(r.trace.Processes, entry)
}

// execed returns the entry for a process's new program.
func (r *recorder) execed(p *recorded) *Process {
	if old := &r.trace.Processes[p.index]; !old.Forked || len(old.Accesses) > 0 || p.hasChildren {
		r.ended(p)
		r.born(p, &recorded{index: p.index}, old.PID)
	}
	p.observed = 0
	entry := &r.trace.Processes[p.index]
	entry.Forked = false
	return entry
}

func (r *recorder) ended(p *recorded) {
	if r.detail > RecordNothing {
		entry := &r.trace.Processes[p.index]
		entry.End, entry.Observed = int(r.now()), p.observed
	}
}

func (r *recorder) file(path string) int32 {
	index, known := r.files[path]
	if !known {
		index = int32(len(r.trace.Files))
		r.files[path] = index
		r.trace.Files = append(r.trace.Files, path)
	}
	return index
}

func (r *recorder) access(p *recorded, kind AccessKind, file, from int32) {
	if file < 0 {
		return
	}
	access := Access{Kind: kind, File: file, From: from}
	if p.seen[access] {
		return
	}
	if p.seen == nil {
		p.seen = map[Access]bool{}
	}
	p.seen[access] = true
	access.At = r.now()
	entry := &r.trace.Processes[p.index]
	entry.Accesses = append(entry.Accesses, access)
}

func (r *recorder) missing(path string) {
	if !r.notFound[path] && len(r.notFound) < MaxMissing {
		r.notFound[path] = true
		r.trace.Missing = append(r.trace.Missing, path)
	}
}

func (r *recorder) deny(denial Denial) {
	if r.denied[denial.Kind] == nil {
		r.denied[denial.Kind] = map[string]bool{}
	}
	if targets := r.denied[denial.Kind]; !targets[denial.Target] && len(targets) < MaxDenials {
		targets[denial.Target] = true
		r.trace.Denials = append(r.trace.Denials, denial)
	}
}

const pipePrefix = "pipe:["

func (s *supervisor) isRecorded(host string) bool {
	return s.view.isTraced(host) || strings.HasPrefix(host, pipePrefix)
}

// fileIndex is a host path's place in Trace.Files, or -1 if it is not recorded.
func (s *supervisor) fileIndex(host string) int32 {
	if !s.isRecorded(host) {
		return -1
	}
	return s.record.file(s.view.seen(strings.TrimSuffix(host, " (deleted)")))
}

func (s *supervisor) recordAccess(c *intercept.Call, kind AccessKind, path, from string) {
	if s.record.detail > RecordNothing {
		s.record.access(&stateOf(c.Process).recorded, kind, s.fileIndex(path), s.fileIndex(from))
	}
}

func (s *supervisor) deny(c *intercept.Call, kind DenialKind, target string) {
	name := stateOf(c.Process).name
	if name == "" {
		name = shortName(c.Process.PID)
	}
	s.record.deny(Denial{Kind: kind, Target: target, Program: name})
}

// shortName is the kernel's name for a process.
func shortName(pid int) string {
	name, _ := os.ReadFile(procPath(pid, "comm")) // it may have been killed
	return strings.TrimSuffix(string(name), "\n")
}
