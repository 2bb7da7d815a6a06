package build

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/internal/toolchain"
	"github.com/sandrepro/sandrepro/internal/tree"
	"github.com/sandrepro/sandrepro/report"
	"github.com/sandrepro/sandrepro/sandbox"
)

// checkSourceUnused refuses a build that worked on the source instead of its copy.
func (r *Builder) checkSourceUnused(b *Build) error {
	path, program := r.strayed(b)
	if path == "" {
		return nil
	}
	next := "Make that path relative in the script or the generated file that holds it."
	if relative := strings.TrimPrefix(path, r.origin); r.sourcePaths(b.Tree).leftBehind(relative) {
		next = "That file was not copied. Build it afresh by a relative path or, if it is a real input, name its folder with --include."
	}
	return &report.Error{
		Kind:  report.ErrorSetup,
		Cause: fmt.Sprintf("the build names the source by its absolute path: %s used %s and not the copy", program, path),
		Next:  next,
		Build: b.Name,
	}
}

// strayed returns a path of the source that a build read, or failed on writing, and who did.
func (r *Builder) strayed(b *Build) (path, program string) {
	inSource := func(path string) (string, bool) {
		relative, ok := strings.CutPrefix(path, r.origin+"/")
		// A rebuild at a recorded path may see its copy where the source is.
		return relative, ok && b.Dir != r.origin && !strings.HasPrefix(path, r.Space.Dir()+"/") && !isTooling(r.origin, relative)
	}
	for _, denial := range b.Trace.Denials {
		if _, ok := inSource(denial.Target); ok && denial.Kind == sandbox.DeniedWrite && b.Failed() {
			return denial.Target, denial.Program
		}
	}
	file := slices.IndexFunc(b.Trace.Files, func(path string) bool {
		relative, ok := inSource(path)
		if !ok {
			return false
		}
		info, err := os.Lstat(filepath.Join(b.Tree, relative))
		hasCopy := err == nil && info.Mode().IsRegular()
		return (hasCopy || isOldObject(b.Trace, r.origin, relative)) && tree.Exists(path)
	})
	for _, process := range b.Trace.Processes {
		if file >= 0 && slices.ContainsFunc(process.Accesses, func(a sandbox.Access) bool { return int(a.File) == file }) {
			return b.Trace.Files[file], filepath.Base(process.Program)
		}
	}
	return "", ""
}

// isOldObject tells an object or library of an earlier build, which stayed behind in
// the source, from one of a toolchain there, out of whose folder a program ran.
func isOldObject(trace *sandbox.Trace, source, path string) bool {
	folder, _, _ := strings.Cut(path, "/")
	return toolchain.IsObjectName(path) &&
		!slices.ContainsFunc(trace.Processes, func(p sandbox.Process) bool { return strings.HasPrefix(p.Program, source+"/"+folder+"/") })
}

// isTooling tells whether a path lies in a folder of installed tools or of
// version control. Those know their own absolute path, and are not being built.
func isTooling(source, path string) bool {
	for folder := filepath.Dir(path); folder != "."; folder = filepath.Dir(folder) {
		name := filepath.Base(folder)
		if name[0] == '.' || name == "node_modules" || name == "__pycache__" || tree.Exists(filepath.Join(source, folder, "pyvenv.cfg")) {
			return true
		}
	}
	return filepath.Base(path) == ".git"
}
