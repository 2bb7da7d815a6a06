package sandbox

import (
	"slices"

	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/sandbox/internal/intercept"
	"github.com/sandrepro/sandrepro/sandbox/internal/vdso"
)

// Most calls that a build's supervisor gets concern /usr, where it changes nothing, or
// ask for an id. A place in a program that keeps making such calls gets a detour, by
// which the process answers them itself. Detours change no answer, and where one cannot
// be made the process is only slower.

// systemFolder is the one that [vdso.Path] knows.
const systemFolder = "/usr"

// detourAfter is how many such calls cost as much as making a detour.
const detourAfter = 4

// detours is a process's share in them. A fork has a copy, as it has of the code.
type detours struct {
	// places holds the first that were seen. A C library has fewer.
	places [12]struct {
		after uint64
		calls int
	}
	made int
	// barred marks a process for which detours would go wrong.
	barred bool
}

// due counts a call, and tells whether it is the one at which to make a detour.
func (d *detours) due(after uint64) bool {
	for i := range d.places {
		if place := &d.places[i]; place.after == after || place.after == 0 {
			place.after = after
			place.calls++
			return place.calls == detourAfter
		}
	}
	return false
}

// couldDetour notes a call that the stub would have answered, given value.
func (s *supervisor) couldDetour(c *intercept.Call, stub vdso.Stub, value uint32) {
	p := stateOf(c.Process)
	if p.vdso == 0 || c.Compat || p.detours.barred || !c.Process.Alone() || !p.detours.due(c.IP) {
		return
	}
	detour := vdso.Detour{After: c.IP, Number: c.Number, Stub: stub, Value: value}
	if editCode(c.TID, func(m vdso.Memory) error { return s.patch.Install(m, p.vdso, p.detours.made, detour) }) == nil {
		p.detours.made++
	}
}

// couldDetourPath notes a call whose handlers had nothing to do if its path is the system's.
func (s *supervisor) couldDetourPath(c *intercept.Call, path string) {
	served := []string{"readlink", "access", "faccessat2", "openat"}
	if !s.amendsStats() || s.clock.shift > 0 && s.view.systemMount == 0 {
		served = append(served, "newfstatat")
	}
	if _, ok := below(systemFolder, path); ok && s.view.plainSystem && slices.Contains(served, c.Name) {
		s.couldDetour(c, vdso.Path, 0)
	}
}

// couldDetourStat notes a stat that needed no amending. A clock in the past would move
// every file's times.
func (s *supervisor) couldDetourStat(c *intercept.Call) {
	if s.view.systemMount != 0 && s.clock.shift > 0 && (c.Name == "newfstatat" || c.Name == "fstat") {
		s.couldDetour(c, vdso.Stat, s.view.systemMount)
	}
}

// barDetours ends those of a process, and keeps its descendants from having any.
func (s *supervisor) barDetours(c *intercept.Call) {
	p := stateOf(c.Process)
	if p.detours.made > 0 && !p.detours.barred {
		_ = editCode(c.TID, func(m vdso.Memory) error { return s.patch.Disable(m, p.vdso) }) // it was written before
	}
	p.detours.barred = true
}

// detourRules watch for what detours cannot bear: another root, a program's own filter,
// which might not allow the stubs' calls, and memory that is shared other than by threads.
func (s *supervisor) detourRules() []intercept.Rule {
	const sharing = unix.CLONE_VM | unix.CLONE_THREAD | unix.CLONE_VFORK
	return []intercept.Rule{
		{Call: "chroot", Handle: s.barDetours},
		{Call: "prctl", When: [][]intercept.Cond{{intercept.Is(0, unix.PR_SET_SECCOMP)}}, Handle: s.barDetours},
		{Call: "seccomp", Handle: s.barDetours},
		{Call: "clone", When: [][]intercept.Cond{{intercept.Masked(0, sharing, unix.CLONE_VM)}}, Handle: s.barDetours},
	}
}

// detourPass lets the stubs' own calls through the filter.
func (s *supervisor) detourPass() intercept.Pass {
	if !s.watchesExecs() {
		return intercept.Pass{}
	}
	return intercept.Pass{Calls: vdso.UnseenCalls(), Mark: vdso.UnseenMark}
}
