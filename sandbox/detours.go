package sandbox

import (
	"slices"

	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/sandbox/internal/intercept"
	"github.com/sandrepro/sandrepro/sandbox/internal/strict"
	"github.com/sandrepro/sandrepro/sandbox/internal/vdso"
)

// Most calls that a build's supervisor gets concern the system's files, where it changes nothing, or
// ask for an id. A site in a program that keeps making such calls gets a detour, by
// which the process answers them itself. Detours change no answer, and where one cannot
// be made the process is only slower.

// detourAfter is how many such calls cost as much as making a detour.
const detourAfter = 4

// detours is a process's share in them. A fork has a copy, as it has of the code.
type detours struct {
	// sites holds the first that were seen. A C library has fewer.
	sites [12]struct {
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

const pageSize = 4096

// count adds to the calls of a site, and returns how many it has had.
func (d *detours) count(after uint64, calls int) int {
	for i := range d.sites {
		if site := &d.sites[i]; site.after == after || site.after == 0 {
			site.after = after
			site.calls += calls
			return site.calls
		}
	}
	return 0
}

// tally counts a call that the stub would have answered, given value, and makes the
// detour once that pays. A C library's code for threads must have none: it may be
// cancelled in mid-call, and no unwinder can leave a stub.
func (s *supervisor) tally(c *intercept.Call, stub vdso.Stub, value uint32) {
	p := stateOf(c.Process)
	if p.vdso == 0 || c.Compat || !stub.Serves(c.Name) || p.detours.barred || !c.Process.Alone() {
		return
	}
	site := programSite{p.name, uint16(c.IP % pageSize)}
	calls := p.detours.count(c.IP, 1)
	if calls == 1 && s.earned[site] {
		calls = p.detours.count(c.IP, detourAfter-1)
	}
	if calls != detourAfter {
		return
	}
	detour := vdso.Detour{After: c.IP, Number: c.Number, Stub: stub, Value: value}
	if vdso.Edit(c.TID, func(memory vdso.Memory) error { return s.install(p, memory, detour) }) != nil {
		return
	}
	s.earned[site] = true
	// A wrong guess at the loader's size costs only time: a site is checked before it is changed.
	const loaderSize, mostKept = 256 << 10, 4
	if detour.After -= p.detours.loader; detour.After < loaderSize && len(s.loaderDetours) < mostKept && !slices.Contains(s.loaderDetours, detour) {
		s.loaderDetours = append(s.loaderDetours, detour)
	}
}

func (s *supervisor) install(p *process, memory vdso.Memory, detour vdso.Detour) error {
	err := s.patch.Install(memory, p.vdso, p.detours.made, detour)
	if err == nil {
		p.detours.made++
	}
	return err
}

func (s *supervisor) hasLoaderDetours(p *process) bool {
	return len(s.loaderDetours) > 0 && p.detours.loader != 0 && !p.detours.barred
}

// detourLoader gives a new program the detours that its loader has earned in others.
// Most programs end before it would earn them again.
func (s *supervisor) detourLoader(p *process, memory vdso.Memory) {
	for _, detour := range s.loaderDetours {
		if detour.After += p.detours.loader; s.install(p, memory, detour) == nil {
			p.detours.count(detour.After, detourAfter)
		}
	}
}

// tallyOpen takes an open for reading.
func (s *supervisor) tallyOpen(c *intercept.Call, path string) {
	if s.record.detail < RecordReads && len(s.view.moves) == 0 {
		s.tally(c, vdso.Open, 0)
	} else {
		s.tallyPath(c, path)
	}
}

// tallyPath takes a call whose handlers have nothing to do if its path is a plain one.
func (s *supervisor) tallyPath(c *intercept.Call, path string) {
	if !s.view.system.Holds(path) {
		return
	}
	var value uint32
	switch {
	case c.Name == "newfstatat" && s.amendsStats():
		value = vdso.ErrorsOnly // a link may lead to a file that needs amending
	case c.Name == "openat" && len(s.view.moves) == 0:
		value = vdso.FollowLinks // mounts fake a file by whatever path it is reached
	}
	s.tally(c, vdso.Path, value)
}

// tallyStat takes a stat that needed no amending. A clock in the past would move every
// file's times.
func (s *supervisor) tallyStat(c *intercept.Call) {
	if len(s.view.system.Mounts) > 0 && s.clock.shift > 0 {
		s.tally(c, vdso.Stat, 0)
	}
}

// barDetours ends those of a process, and keeps its descendants from having any.
func (s *supervisor) barDetours(c *intercept.Call) {
	p := stateOf(c.Process)
	if p.detours.made > 0 && !p.detours.barred {
		err := vdso.Edit(c.TID, func(m vdso.Memory) error { return s.patch.Disable(m, p.vdso) })
		if err != nil && strict.ReadLink(procPath(c.TID, "exe")) != "" { // or it has been killed
			strict.Check("write to /proc/PID/mem", err)
		}
	}
	p.detours.barred = true
}

// detourRules watch for what detours cannot bear: a program's own watch on its calls,
// which might not allow the stubs', and memory that is shared other than by threads.
func (s *supervisor) detourRules() []intercept.Rule {
	if !s.watchesExecs() {
		return nil
	}
	return append(cloneRules(unix.CLONE_VM|unix.CLONE_THREAD|unix.CLONE_VFORK, unix.CLONE_VM, s.barDetours),
		intercept.Rule{Call: "seccomp", Handle: s.barDetours},
		intercept.Rule{Call: "prctl", Handle: s.barDetours, When: [][]intercept.Cond{
			{intercept.Is(0, unix.PR_SET_SECCOMP)}, {intercept.Is(0, unix.PR_SET_SYSCALL_USER_DISPATCH)},
		}})
}

// markedCalls lets the stubs' own calls through the filter.
func (s *supervisor) markedCalls() intercept.Marked {
	if !s.watchesExecs() {
		return intercept.Marked{}
	}
	return intercept.Marked{Calls: vdso.MarkedCalls(), Mark: vdso.Mark}
}
