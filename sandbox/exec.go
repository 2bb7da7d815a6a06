package sandbox

import (
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/sandbox/internal/intercept"
	"github.com/sandrepro/sandrepro/sandbox/internal/vdso"
)

// watchesExecs tells whether anything is done for a new program. Redirection needs
// nothing there, but gains much by detours.
func (s *supervisor) watchesExecs() bool {
	return s.Policy.Record > RecordNothing || s.needsPatch() || s.ids.faked() || len(s.view.moves) > 0
}

func (s *supervisor) execRules() (rules []intercept.Rule) {
	for _, call := range pathCalls() {
		if call.effect == executes && s.Policy.Record > RecordNothing {
			rules = append(rules, intercept.Rule{Call: call.name, Handle: func(c *intercept.Call) { s.execCall(c, call.paths[0]) }})
		}
	}
	return rules
}

// execCall notes what an exec asks for, which is gone by the time that it has worked.
func (s *supervisor) execCall(c *intercept.Call, ref pathRef) {
	p := stateOf(c.Process)
	p.nextProgram, p.nextArgc = s.lexicalPath(c, ref), c.CountPointers(c.Args[ref.path+1])
	if s.record.detail == RecordReads && s.view.isTraced(p.nextProgram) && unix.Access(p.nextProgram, unix.F_OK) != nil {
		s.notFound(c, p.nextProgram)
	}
}

// execed readies a new program before its first instruction, and records it.
func (s *supervisor) execed(of *intercept.Process, image *intercept.Image) {
	p := stateOf(of)
	p.detours = detours{barred: p.detours.barred}
	p.vdso = s.readyVDSO(image)
	if s.ids.faked() && !p.changedIDs {
		image.SetIDs(s.ids.user.fake, s.ids.group.fake)
	}
	if s.record.detail == RecordNothing {
		return
	}
	p.name = filepath.Base(p.nextProgram)
	// The kernel puts a script's interpreter in front of the arguments.
	args := image.Args()
	args = args[max(0, len(args)-max(1, p.nextArgc)):]
	entry := s.record.execed(&p.recorded)
	entry.Args, entry.Program, entry.Dir = args, s.view.seen(p.nextProgram), s.view.seen(descriptorPath(of.PID, unix.AT_FDCWD))
	entry.Stdin, entry.Stdout = int(s.fileIndex(descriptorPath(of.PID, 0))), int(s.fileIndex(descriptorPath(of.PID, 1)))
	s.record.access(&p.recorded, Read, s.fileIndex(p.nextProgram), -1)
}

func (s *supervisor) needsPatch() bool { return !s.Policy.TimeStart.IsZero() || s.cpus.beyond }

// readyVDSO returns the address of a new program's vDSO, or 0 if it is of no use. Where
// it cannot be patched it is hidden, so that the program makes real calls, which are
// slower. A 32-bit program's is another image, and is never patched.
func (s *supervisor) readyVDSO(image *intercept.Image) uint64 {
	var base uint64
	if !image.Compat && s.patch != nil {
		base = image.Aux(vdso.AuxKey)
	}
	if s.needsPatch() && (base == 0 || editCode(image.TID, func(m vdso.Memory) error { return s.patch.Apply(m, base) }) != nil) {
		image.HideAux(vdso.AuxKey)
		return 0
	}
	return base
}

// editCode gives edit a task's memory, by the one file that writes through a
// read-only mapping in a single call.
func editCode(tid int, edit func(vdso.Memory) error) error {
	fd, err := unix.Open(procPath(tid, "mem"), unix.O_RDWR|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	memory := os.NewFile(uintptr(fd), "mem")
	defer memory.Close()
	return edit(memory)
}
