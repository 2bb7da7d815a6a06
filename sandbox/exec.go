package sandbox

import (
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/sandbox/internal/intercept"
	"github.com/sandrepro/sandrepro/sandbox/internal/strict"
	"github.com/sandrepro/sandrepro/sandbox/internal/vdso"
)

// watchesExecs tells whether anything is done for a new program. Redirection needs
// nothing there, but gains much by detours.
func (s *supervisor) watchesExecs() bool {
	return s.Policy.Record > RecordNothing || s.needsPatch() || s.ids.faked() || len(s.view.moves) > 0
}

// execRules note the programs that were not found. All else is learnt once an exec has worked.
func (s *supervisor) execRules() (rules []intercept.Rule) {
	for _, call := range pathCalls() {
		if call.effect == executes && s.Policy.Record >= RecordReads {
			rules = append(rules, intercept.Rule{Call: call.name, Handle: func(c *intercept.Call) {
				if path := s.lexicalPath(c, call.paths[0]); s.view.isTraced(path) && !strict.Exists(path) {
					s.notFound(c, path)
				}
			}})
		}
	}
	return rules
}

// execed readies a new program before its first instruction, and records it.
func (s *supervisor) execed(of *intercept.Process, image *intercept.Image) {
	if image.Aux(intercept.AtPageSize) == 0 {
		strict.Watchable(of.PID)
	}
	p := stateOf(of)
	p.detours = detours{barred: p.detours.barred, loader: image.Aux(intercept.AtLoader)}
	s.readyVDSO(p, image)
	if s.ids.faked() && !p.changedIDs {
		image.SetIDs(s.ids.user.fake, s.ids.group.fake)
	}
	if s.record.detail == RecordNothing {
		return
	}
	dir := s.workingFolder(of, of.PID)
	program, args := s.invocation(image, dir)
	p.name = filepath.Base(program)
	entry := s.record.execed(&p.recorded)
	entry.Args, entry.Program, entry.Dir = args, s.view.seen(program), s.view.seen(dir)
	stream := func(fd int) int { return s.record.handed(&p.recorded, s.fileIndex(descriptorPath(of.PID, fd))) }
	entry.Stdin, entry.Stdout = stream(0), stream(1)
	if s.record.detail >= RecordReads {
		entry.Stderr = stream(2)
	}
	if s.record.detail >= RecordReads || slices.Contains(s.Policy.RecordEnv, p.name) {
		s.record.envs.add(p.index, image.Environment())
	}
	s.record.access(&p.recorded, Access{Kind: Read, File: s.fileIndex(program), From: -1})
	s.rehearse(p, image, args)
}

// invocation is the file and the arguments that exec was given, in the working folder dir.
func (s *supervisor) invocation(image *intercept.Image, dir string) (program string, args []string) {
	given, args := image.Invocation()
	loaded := procPath(image.TID, "exe")
	switch {
	case isOwnDescriptor(given): // as after execveat
		program = walker{pid: image.TID, tid: image.TID, root: "/", follow: true, view: &redirects{}}.resolve("/", given)
		if !strict.Exists(program) { // the exec closed the descriptor
			return strict.ReadLink(loaded), args
		}
	case filepath.IsAbs(given):
		program = filepath.Join(s.rootOf(image.TID), given)
	case dir != "":
		program = filepath.Join(dir, given)
	}
	// The kernel puts a script's interpreter in front of its name.
	if i := slices.Index(args, given); i > 0 && !sameFile(program, loaded) {
		args = args[i:]
	}
	return program, args
}

func sameFile(a, b string) bool {
	var one, other unix.Stat_t
	return strict.Stat(a, &one) == nil && strict.Stat(b, &other) == nil && one.Dev == other.Dev && one.Ino == other.Ino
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
	if !s.needsPatch() {
		if p.vdso != 0 && s.hasLoaderDetours(p) {
			_ = vdso.Edit(image.TID, func(memory vdso.Memory) error { s.detourLoader(p, memory); return nil }) // it is only slower
		}
		return
	}
	patch := func(memory vdso.Memory) error {
		err := s.patch.Apply(memory, p.vdso)
		if err == nil && s.hasLoaderDetours(p) {
			s.detourLoader(p, memory)
		}
		return err
	}
	if p.vdso == 0 || vdso.Edit(image.TID, patch) != nil {
		p.vdso = 0
		image.HideAux(vdso.AuxKey)
	}
}
