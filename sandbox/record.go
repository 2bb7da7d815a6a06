package sandbox

import (
	"os"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/sandbox/internal/intercept"
	"github.com/sandrepro/sandrepro/sandbox/internal/strict"
)

// recorder fills in a Trace. Its memory follows the processes and the distinct
// files that each has used, not the number of calls.
type recorder struct {
	trace  Trace
	detail Detail
	tick   int32
	files  map[string]int32
	// uses follows Trace.Files.
	uses     []use
	envs     environments
	notFound map[string]bool
	denied   map[DenialKind]map[string]bool
}

// use tells apart the contents that a file has had.
type use struct {
	// last is the process that used it last, counted from 1.
	last, version int32
}

// recorded is a living process's part of the trace.
type recorded struct {
	index       int
	observed    Facts
	hasChildren bool
	// seen holds its accesses, with the files' versions in place of their times.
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
	entry := Process{Parent: -1, PID: pid, Forked: true, Stdin: -1, Stdout: -1, Stderr: -1, Start: int(r.now()), Began: time.Since(r.trace.Start)}
	if parent != nil {
		entry.Parent, parent.hasChildren = parent.index, true
	}
	*p = recorded{index: len(r.trace.Processes)}
	r.trace.Processes = append(r.trace.Processes, entry)
}

// execed returns the entry for a process's new program.
func (r *recorder) execed(p *recorded) *Process {
	if old := &r.trace.Processes[p.index]; !old.Forked || len(old.Accesses) > 0 || p.hasChildren {
		r.ended(p, 0)
		r.born(p, &recorded{index: p.index}, old.PID)
	}
	p.observed = 0
	entry := &r.trace.Processes[p.index]
	entry.Forked = false
	return entry
}

func (r *recorder) ended(p *recorded, exitCode int) {
	if r.detail > RecordNothing {
		entry := &r.trace.Processes[p.index]
		entry.End, entry.Observed = int(r.now()), p.observed
		entry.Ended, entry.ExitCode = time.Since(r.trace.Start), exitCode
	}
}

func (r *recorder) file(path string) int32 {
	index, known := r.files[path]
	if !known {
		index = int32(len(r.trace.Files))
		r.files[path] = index
		r.trace.Files, r.uses = append(r.trace.Files, path), append(r.uses, use{})
	}
	return index
}

// handed notes that a process was started with a file open.
func (r *recorder) handed(p *recorded, file int32) int {
	if file >= 0 {
		r.uses[file].last = int32(p.index + 1)
	}
	return int(file)
}

func (r *recorder) access(p *recorded, access Access) {
	if access.File < 0 {
		return
	}
	use := &r.uses[access.File]
	if access.Kind != Read && access.Kind != Listed && use.last != int32(p.index+1) {
		use.version++
	}
	use.last, access.At = int32(p.index+1), use.version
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
	s.recordAs(c, Access{Kind: kind}, path, from)
}

// recordWrite takes a call that is about to write a file, and whether it discards the content.
func (s *supervisor) recordWrite(c *intercept.Call, kind AccessKind, path, from string, discards bool) {
	if s.record.detail > RecordNothing && s.isRecorded(path) {
		made := !strings.HasPrefix(path, pipePrefix) && strict.Lstat(s.view.host(path), new(unix.Stat_t)) != nil
		s.recordAs(c, Access{Kind: kind, Made: made, Anew: made || discards}, path, from)
	}
}

func (s *supervisor) recordAs(c *intercept.Call, access Access, path, from string) {
	if s.record.detail > RecordNothing {
		access.File, access.From = s.fileIndex(path), s.fileIndex(from)
		s.record.access(&stateOf(c.Process).recorded, access)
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
