package check

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/report"
	"github.com/sandrepro/sandrepro/sandbox"
	"github.com/sandrepro/sandrepro/variations"
)

// sourcePaths finds the source's absolute path in text. A build that follows that
// path leaves its copy, and both builds would then agree for the wrong reason.
type sourcePaths struct {
	// names holds the ways to spell the source: with links resolved, and as typed.
	names []string
	// tree is a copy of the source, or empty if there is none yet.
	tree string
}

func (j *job) sourcePaths(tree string) sourcePaths {
	names := []string{j.space.Source()}
	if typed, err := filepath.Abs(j.Source); err == nil && typed != names[0] {
		names = append(names, typed)
	}
	return sourcePaths{names, tree}
}

// pathEnds are the characters that end a path within a command or a variable.
const pathEnds = " \t\n:=,;'\"`()<>|&"

// replace puts with in the place of each mention of the source. It spares a path
// that only the source has, such as a tool in a folder that git ignores.
func (s sourcePaths) replace(text, with string) string {
	for _, name := range s.names {
		var out strings.Builder
		for {
			before, after, found := strings.Cut(text, name)
			if !found || name == "/" {
				break
			}
			rest := after[:strings.IndexAny(after+" ", pathEnds)]
			out.WriteString(before)
			if startsPath(out.String()) && (rest == "" || rest[0] == '/') && !s.leftBehind(rest) {
				out.WriteString(with)
			} else {
				out.WriteString(name)
			}
			text = after
		}
		text = out.String() + text
	}
	return text
}

// startsPath tells whether a path can begin after text: at the start of a word,
// or after an option such as -I.
func startsPath(text string) bool {
	word := text[strings.LastIndexAny(text, pathEnds)+1:]
	return word == "" || word == "//" || word == "@" || word[0] == '-' && !strings.Contains(word, "/")
}

func (s sourcePaths) leftBehind(path string) bool {
	return s.tree != "" && exists(filepath.Join(s.names[0], path)) && !exists(filepath.Join(s.tree, path))
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// redirect makes variables such as GITHUB_WORKSPACE and PYTHONPATH follow the
// build to dir, as they would in a checkout that lay there.
func (s sourcePaths) redirect(env variations.Env, dir string) variations.Env {
	for i, pair := range env {
		// Scratch space may lie in the source, and a path that leads there is done with.
		if name, value, ok := strings.Cut(pair, "="); ok && name != "HOME" && !strings.Contains(value, dir) {
			env[i] = name + "=" + s.replace(value, dir)
		}
	}
	return env
}

// checkCommand refuses a command that names the source.
func (s sourcePaths) checkCommand(command []string) error {
	for _, word := range command {
		if relative := s.replace(word, "."); relative != word {
			return &report.Error{
				Cause: fmt.Sprintf("the command names the source by its absolute path, in %q, so it would not build the copy", word),
				Next:  fmt.Sprintf("Write %q, or let the build's own shell expand '$PWD': the command starts in the copy.", relative),
			}
		}
	}
	return nil
}

// checkSourceUnused refuses a build that worked on the source instead of its copy.
func (j *job) checkSourceUnused(b *Build) error {
	path, program := j.strayed(b)
	if path == "" {
		return nil
	}
	next := "Make that path relative in the script or the generated file that holds it."
	if relative := strings.TrimPrefix(path, j.space.Source()); j.sourcePaths(b.Tree).leftBehind(relative) {
		next = "That file was not copied. Build it afresh by a relative path or, if it is a real input, name its folder with --include."
	}
	return &report.Error{
		Cause: fmt.Sprintf("the build names the source by its absolute path: %s used %s and not the copy", program, path),
		Next:  next,
		Build: b.Name,
	}
}

// strayed returns a path of the source that a build read, or failed on writing, and who did.
func (j *job) strayed(b *Build) (path, program string) {
	inSource := func(path string) (string, bool) {
		relative, ok := strings.CutPrefix(path, j.space.Source()+"/")
		return relative, ok && !strings.HasPrefix(path, j.space.Dir()+"/") && !isTooling(j.space.Source(), relative)
	}
	for _, denial := range b.trace.Denials {
		if _, ok := inSource(denial.Target); ok && denial.Kind == sandbox.DeniedWrite && b.failed() {
			return denial.Target, denial.Program
		}
	}
	file := slices.IndexFunc(b.trace.Files, func(path string) bool {
		relative, ok := inSource(path)
		if !ok {
			return false
		}
		info, err := os.Lstat(filepath.Join(b.Tree, relative))
		return (err == nil && info.Mode().IsRegular() || isOldObject(b.trace, j.space.Source(), relative)) && exists(path)
	})
	for _, process := range b.trace.Processes {
		if file >= 0 && slices.ContainsFunc(process.Accesses, func(a sandbox.Access) bool { return int(a.File) == file }) {
			return b.trace.Files[file], filepath.Base(process.Program)
		}
	}
	return "", ""
}

// isOldObject tells an object or library of an earlier build, which stayed behind in
// the source, from one of a toolchain there, out of whose folder a program ran.
func isOldObject(trace *sandbox.Trace, source, path string) bool {
	folder, _, _ := strings.Cut(path, "/")
	return slices.Contains([]string{".o", ".obj", ".a", ".so", ".rlib", ".class"}, filepath.Ext(path)) &&
		!slices.ContainsFunc(trace.Processes, func(p sandbox.Process) bool { return strings.HasPrefix(p.Program, source+"/"+folder+"/") })
}

// isTooling tells whether a path lies in a folder of installed tools or of
// version control. Those know their own absolute path, and are not being built.
func isTooling(source, path string) bool {
	for folder := filepath.Dir(path); folder != "."; folder = filepath.Dir(folder) {
		name := filepath.Base(folder)
		if name[0] == '.' || name == "node_modules" || name == "__pycache__" || exists(filepath.Join(source, folder, "pyvenv.cfg")) {
			return true
		}
	}
	return filepath.Base(path) == ".git"
}
