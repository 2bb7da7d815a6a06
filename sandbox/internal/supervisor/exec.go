package supervisor

import (
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/internal/toolchain"
	"github.com/sandrepro/sandrepro/sandbox/internal/abi"
	"github.com/sandrepro/sandrepro/sandbox/internal/intercept"
	"github.com/sandrepro/sandrepro/sandbox/internal/strict"
	"github.com/sandrepro/sandrepro/sandbox/internal/vdso"
	"github.com/sandrepro/sandrepro/sandbox/internal/view"
	"github.com/sandrepro/sandrepro/sandbox/spec"
)

// execRules note the programs that were not found. All else is learnt once an exec has worked.
func (s *supervisor) execRules() (rules []intercept.Rule) {
	for _, call := range abi.PathCalls() {
		if call.Effect == abi.Executes && s.Policy.Record >= spec.RecordReads {
			rules = append(rules, intercept.Rule{Call: call.Name, Handle: func(c *intercept.Call) {
				if path := s.lexicalPath(c, call.Paths[0]); s.view.IsTraced(path) && !strict.Exists(path) {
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
	meant := p.meant
	if p.meant = nil; meant == nil && s.replaceLoaded(of, image) {
		return
	}
	defer s.readyVDSO(p, image) // once it has its name
	if s.ids.faked() && !p.changedIDs {
		image.SetIDs(s.ids.user.fake, s.ids.group.fake)
	}
	if s.model != nil {
		defer s.showModel(image) // once its arguments are recorded
	}
	if s.record.Detail == spec.RecordNothing {
		return
	}
	dir := abi.DescriptorPath(of.PID, unix.AT_FDCWD)
	if meant == nil {
		meant = s.invocation(of, image, dir)
	}
	dir = s.outerPath(of, of.PID, dir)
	program, args := meant.program, meant.args
	if strings.HasPrefix(program, "/memfd:") && p.program != "" {
		program = p.program // which runs a copy of itself, as buildah does
	}
	p.name, p.program = filepath.Base(program), program
	entry := s.record.Execed(&p.Entry)
	entry.Args, entry.Program, entry.Interpreter, entry.Dir = args, s.view.Seen(program), meant.interpreter, s.view.Seen(dir)
	stream := func(fd int) int { return s.record.Handed(&p.Entry, s.fileIndex(s.descriptorPath(of, of.PID, fd))) }
	entry.Stdin, entry.Stdout = stream(0), stream(1)
	if s.record.Detail >= spec.RecordReads {
		entry.Stderr = stream(2)
	}
	if s.record.Detail >= spec.RecordReads || slices.Contains(s.Policy.RecordEnv, p.name) || slices.Contains(s.Policy.RecordEnv, "*") {
		s.record.Envs.Add(p.Index, image.Environment())
	}
	s.record.Access(&p.Entry, spec.Access{Kind: spec.Read, File: s.fileIndex(program), From: -1})
	s.rehearse(p, image, args)
}

// invoked is a program and its arguments.
type invoked struct {
	program, interpreter string
	args                 []string
}

// replaceLoaded swaps a program that the kernel found by a link of the host's for the one
// that the link is shown to lead to, and tells whether it did.
func (s *supervisor) replaceLoaded(of *intercept.Process, image *intercept.Image) bool {
	if s.Policy.Shell == "" || !s.view.Redirecting() {
		return false
	}
	given, args := image.Invocation()
	// An interpreter's path is the first argument.
	for _, path := range append([]string{given}, args[:min(1, len(args))]...) {
		if link := s.view.Instead(filepath.Clean(path)); link != "" && sameFile(path, abi.ProcPath(of.PID, "exe")) && s.rootOf(of.PID) == "/" {
			stateOf(of).meant = s.invocation(of, image, abi.DescriptorPath(of.PID, unix.AT_FDCWD))
			return image.Replace(link)
		}
	}
	return false
}

func (s *supervisor) showModel(image *intercept.Image) {
	if s.model.Ready(image); s.TrapsCPUID {
		return
	}
	// To any other program the option is only text, which it may write out.
	if path, _ := image.Invocation(); toolchain.MayCompile(path) {
		s.model.ReplaceNative(image)
	}
}

// invocation is the file and the arguments that exec was given, in the working folder dir.
func (s *supervisor) invocation(of *intercept.Process, image *intercept.Image, dir string) *invoked {
	var program string
	given, args := image.Invocation()
	loaded := abi.ProcPath(image.TID, "exe")
	switch {
	case view.IsOwnDescriptor(given): // as after execveat
		program = view.Walker{PID: image.TID, TID: image.TID, Root: "/", Follow: true}.Resolve("/", given)
		if !strict.Exists(program) { // the exec closed the descriptor
			return &invoked{program: s.linkedPath(of, of.PID, loaded, strict.ReadLink(loaded)), args: args}
		}
	case filepath.IsAbs(given):
		program = s.outerPath(of, of.PID, filepath.Join(s.rootOf(image.TID), given))
	case dir != "":
		program = s.outerPath(of, of.PID, filepath.Join(dir, given))
	}
	// The kernel puts a script's interpreter in front of its name.
	if i := slices.Index(args, given); i > 0 && !sameFile(program, loaded) {
		return &invoked{program, args[0], args[i:]}
	}
	return &invoked{program: program, args: args}
}

func sameFile(a, b string) bool {
	var one, other unix.Stat_t
	return strict.Stat(a, &one) == nil && strict.Stat(b, &other) == nil && one.Dev == other.Dev && one.Ino == other.Ino
}

func (s *supervisor) needsPatch() bool { return !s.Policy.TimeStart.IsZero() || s.cpus.Beyond }

// readyVDSO patches a new program's vDSO. Where that fails it is hidden, so that the
// program makes real calls, which are slower. A 32-bit program's is another image, and
// is never patched.
func (s *supervisor) readyVDSO(p *process, image *intercept.Image) {
	p.vdso = 0
	if !image.Compat && s.patch != nil {
		p.vdso = image.Aux(vdso.AuxKey)
	}
	detourLoader := s.detours.Execed(&p.detours, p.name, p.vdso, image.Aux(intercept.AtLoader))
	if !s.needsPatch() && detourLoader == nil {
		return
	}
	patch := func(memory intercept.MemoryFile) (err error) {
		if s.needsPatch() {
			err = s.patch.Apply(memory, p.vdso)
		}
		if err == nil && detourLoader != nil {
			detourLoader(memory)
		}
		return err
	}
	if p.vdso == 0 || intercept.Edit(image.TID, patch) != nil {
		p.vdso = 0
		s.detours.Execed(&p.detours, p.name, 0, 0)
		image.HideAux(vdso.AuxKey)
	}
}

func (s *supervisor) inVDSO(c *intercept.Call) bool {
	base := stateOf(c.Process).vdso
	return base != 0 && s.patch.Contains(base, c.IP)
}

func (s *supervisor) barDetours(c *intercept.Call) { s.detours.Bar(c, &stateOf(c.Process).detours) }
