package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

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
	p.detours = detours{barred: p.detours.barred, loader: image.Aux(intercept.AtLoader)}
	s.readyVDSO(p, image)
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
	if slices.Contains(s.Policy.RecordEnv, p.name) {
		env, _ := os.ReadFile(procPath(of.PID, "environ")) // it may have been killed
		entry.Env = strings.FieldsFunc(string(env), func(r rune) bool { return r == 0 })
	}
	s.record.access(&p.recorded, Read, s.fileIndex(p.nextProgram), -1)
}

func (s *supervisor) needsPatch() bool { return !s.Policy.TimeStart.IsZero() || s.cpus.beyond }

// readyVDSO patches a new program's vDSO. Where that fails it is hidden, so that the
// program makes real calls, which are slower. A 32-bit program's is another image, and
// is never patched.
func (s *supervisor) readyVDSO(p *process, image *intercept.Image) {
	p.vdso = 0
	if !image.Compat && s.patch != nil {
		p.vdso = image.Aux(vdso.AuxKey)
	}
	patch := func(memory vdso.Memory) error {
		err := s.patch.Apply(memory, p.vdso)
		if err == nil {
			s.detourLoader(p, memory)
		}
		return err
	}
	if s.needsPatch() && (p.vdso == 0 || vdso.Edit(image.TID, patch) != nil) {
		p.vdso = 0
		image.HideAux(vdso.AuxKey)
	}
}
