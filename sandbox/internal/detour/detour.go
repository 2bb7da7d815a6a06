// Package detour is for speed alone. Most calls that a build's supervisor gets concern the
// system's files, where it changes nothing, or ask for an id. A site in a program that keeps
// making such calls gets a detour, by which the process answers them itself. Detours change
// no answer, and where one cannot be made the process is only slower.
package detour

import (
	"os"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/sandbox/internal/intercept"
	"github.com/sandrepro/sandrepro/sandbox/internal/vdso"
	"github.com/sandrepro/sandrepro/sandbox/internal/view"
)

// detourAfter is how many such calls cost as much as making a detour.
const detourAfter = 4

// mostSites is more than a C library has.
const mostSites = 12

// Set is the detours of a run. The zero value makes none.
type Set struct {
	Run
	patch *vdso.Patch
	stubs vdso.Assembled
	// ofLoader holds those that a dynamic loader has earned, counted from its start.
	ofLoader []Detour
	// earned counts the calls of the loader's sites, and holds detourAfter for a program's that has had a detour.
	earned map[programSite]int
}

// Run says what the supervisor does, and so what a stub may answer.
type Run struct {
	View                                  *view.View
	RecordsReads, AmendsStats, ClockAhead bool
}

// New puts its stubs into the room that the patch leaves.
func New(patch *vdso.Patch, run Run) Set {
	return Set{Run: run, patch: patch, stubs: detourStubs(run.View.Plain, patch.Room), earned: map[programSite]int{}}
}

// Process is a process's share in them. A fork has a copy, as it has of the code.
type Process struct {
	program string
	// vdso is the address of its vDSO, or 0 if that is of no use.
	vdso uint64
	// sites holds the first that were seen.
	sites [mostSites]struct {
		after uint64
		calls int
	}
	made int
	// loader is the address of its dynamic loader, or 0.
	loader uint64
	// barred marks a process for which detours would go wrong.
	barred bool
}

// programSite stands for a site in every run of a program, wherever that is loaded. One
// that has earned a detour gets it at the first call from then on.
type programSite struct {
	program string
	inPage  uint16
}

// count adds to the calls of a site, and returns how many it has had.
func (d *Process) count(after uint64, calls int) int {
	for i := range d.sites {
		if site := &d.sites[i]; site.after == after || site.after == 0 {
			site.after = after
			site.calls += calls
			return site.calls
		}
	}
	return 0
}

// Tally counts a call that the stub would have answered, given value, and makes the
// detour once that pays. A C library's code for threads must have none: it may be
// cancelled in mid-call, and no unwinder can leave a stub.
func (s *Set) Tally(c *intercept.Call, p *Process, stub Stub, value uint32) {
	if p.vdso == 0 || c.Compat || !stub.Serves(c.Name) || p.barred || !c.Process.Alone() {
		return
	}
	site := programSite{p.program, uint16(c.IP % uint64(os.Getpagesize()))}
	calls := p.count(c.IP, 1)
	if p.inLoader(c) { // which is the same in every program
		site.program = ""
		s.earned[site]++
	}
	if calls == 1 && s.earned[site] >= detourAfter {
		calls = p.count(c.IP, detourAfter-1)
	}
	if calls != detourAfter {
		return
	}
	detour := Detour{After: c.IP, Number: c.Number, Stub: stub, Value: value}
	if intercept.Edit(c.TID, func(memory intercept.MemoryFile) error { return s.install(p, memory, detour) }) != nil {
		return
	}
	s.earned[site] = detourAfter
	const mostKept = 5
	if detour.After -= p.loader; p.inLoader(c) && len(s.ofLoader) < mostKept && !slices.Contains(s.ofLoader, detour) {
		s.ofLoader = append(s.ofLoader, detour)
	}
}

// inLoader guesses at the loader's size. What follows it in memory makes no calls.
func (d *Process) inLoader(c *intercept.Call) bool { return d.loader != 0 && c.IP-d.loader < 256<<10 }

func (s *Set) install(p *Process, memory intercept.MemoryFile, detour Detour) error {
	err := s.write(memory, p.vdso, p.made, detour)
	if err == nil {
		p.made++
	}
	return err
}

// Execed starts anew for a program whose vDSO lies at base. It returns the edit, if any, that
// gives it the detours which its loader has earned in others: most programs end before it
// would earn them again.
func (s *Set) Execed(p *Process, program string, base, loader uint64) func(intercept.MemoryFile) {
	if *p = (Process{program: program, loader: loader, barred: p.barred}); s.patch != nil {
		p.vdso = base
	}
	if len(s.ofLoader) == 0 || p.vdso == 0 || loader == 0 || p.barred {
		return nil
	}
	return func(memory intercept.MemoryFile) {
		for _, detour := range s.ofLoader {
			if detour.After += loader; s.install(p, memory, detour) == nil {
				p.count(detour.After, detourAfter)
			}
		}
	}
}

// TallyOpen takes an open for reading.
func (s *Set) TallyOpen(c *intercept.Call, p *Process, path string) {
	if p.vdso != 0 && !s.RecordsReads && !s.View.Redirecting() {
		s.Tally(c, p, Open, 0)
	} else {
		s.TallyPath(c, p, path)
	}
}

// TallyPath takes a call whose handlers have nothing to do if its path is a plain one.
func (s *Set) TallyPath(c *intercept.Call, p *Process, path string) {
	if p.vdso != 0 && (s.View.Plain.Holds(path) || c.Name != "openat" && s.View.Plain.Searches(path)) {
		s.Tally(c, p, Path, s.pathValue(c, p))
	}
}

func (s *Set) pathValue(c *intercept.Call, p *Process) (value uint32) {
	switch {
	case c.Name != "openat" && s.AmendsStats && Stat.Serves(c.Name):
		value = ErrorsOnly // a link may lead to a file that needs amending
	case c.Name == "openat" && (!s.View.Redirecting() || p.inLoader(c)):
		value = FollowLinks // mounts fake a file by whatever path it is reached, and no library is faked
	}
	if s.ClockAhead && s.View.Redirecting() {
		value |= AsIs
	}
	return value
}

// TallyStat takes a stat of this path, or of a descriptor, that needed no amending. A clock
// in the past would move every file's times.
func (s *Set) TallyStat(c *intercept.Call, p *Process, path string) {
	switch {
	case !s.ClockAhead:
	case len(s.View.Plain.Mounts) > 0:
		s.Tally(c, p, Stat, 0)
	case path == "" && s.View.Redirecting() && s.View.Plain.Starts != nil: // any other was counted on its way to redirection
		s.Tally(c, p, Path, s.pathValue(c, p))
	}
}

// Bar ends those of a process, and keeps its descendants from having any.
func (s *Set) Bar(c *intercept.Call, p *Process) {
	if p.made > 0 && !p.barred {
		intercept.MustEdit(c.TID, func(m intercept.MemoryFile) error { return s.disable(m, p.vdso) })
	}
	p.barred = true
}

// Rules watch for what detours cannot bear: a program's own watch on its calls,
// which might not allow the stubs', and memory that is shared other than by threads.
func Rules(bar func(*intercept.Call)) []intercept.Rule {
	const sharing = unix.CLONE_VM | unix.CLONE_THREAD | unix.CLONE_VFORK
	return []intercept.Rule{
		{Call: "clone", Handle: bar, When: [][]intercept.Cond{{intercept.Masked(0, sharing, unix.CLONE_VM)}}},
		{Call: "clone3", Handle: func(c *intercept.Call) {
			if flags, _ := c.Pair(c.Args[0]); flags&sharing == unix.CLONE_VM { // with which struct clone_args begins
				bar(c)
			}
		}},
		{Call: "seccomp", Handle: bar},
		{Call: "prctl", Handle: bar, When: [][]intercept.Cond{{intercept.Is(0, unix.PR_SET_SECCOMP)}, {intercept.Is(0, unix.PR_SET_SYSCALL_USER_DISPATCH)}}},
	}
}
