package sandbox

import (
	"path/filepath"

	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/sandbox/internal/intercept"
)

// execCall notes what an exec asks for, which is gone by the time that it has worked.
func (s *supervisor) execCall(c *intercept.Call, ref pathRef) {
	p := stateOf(c.Process)
	if s.record.detail == RecordNothing {
		p.nextProgram, _ = c.Path(ref.path)
		return
	}
	p.nextProgram, p.nextArgc = s.lexicalPath(c, ref), c.CountPointers(c.Args[ref.path+1])
	if s.record.detail == RecordReads && s.view.isTraced(p.nextProgram) && unix.Access(p.nextProgram, unix.F_OK) != nil {
		s.notFound(c, p.nextProgram)
	}
}

// execed readies a new program before its first instruction, and records it.
func (s *supervisor) execed(of *intercept.Process, image func() *intercept.Image) {
	p := stateOf(of)
	p.name = filepath.Base(p.nextProgram)
	if s.needsPatch() {
		s.patchVDSO(p, image())
	}
	if s.ids.faked() && !p.changedIDs {
		for i, id := range []uint32{s.ids.user.fake, s.ids.user.fake, s.ids.group.fake, s.ids.group.fake} {
			image().SetAux(intercept.AtUID+uint64(i), uint64(id))
		}
	}
	if s.record.detail == RecordNothing {
		return
	}
	// The kernel puts a script's interpreter in front of the arguments.
	args := image().Args()
	args = args[max(0, len(args)-max(1, p.nextArgc)):]
	entry := s.record.execed(&p.recorded)
	entry.Args, entry.Program, entry.Dir = args, s.view.seen(p.nextProgram), s.view.seen(descriptorPath(of.PID, unix.AT_FDCWD))
	entry.Stdin, entry.Stdout = int(s.fileIndex(descriptorPath(of.PID, 0))), int(s.fileIndex(descriptorPath(of.PID, 1)))
	s.record.access(&p.recorded, Read, s.fileIndex(p.nextProgram), -1)
}

func (s *supervisor) needsPatch() bool { return !s.Policy.TimeStart.IsZero() || s.cpus.beyond }

// patchVDSO falls back on hiding the vDSO, so that the program makes real calls,
// which are slower. A 32-bit program's vDSO is another image, and is always hidden.
func (s *supervisor) patchVDSO(p *process, image *intercept.Image) {
	p.vdso = image.Aux(intercept.AtVDSO)
	if image.Compat || s.patch == nil || s.patch.Apply(image.TID, p.vdso) != nil {
		p.vdso = 0
		image.HideAux(intercept.AtVDSO)
	}
}
