package workspace

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/sandrepro/sandrepro/internal/toolchain"
	"github.com/sandrepro/sandrepro/internal/tree"
	"github.com/sandrepro/sandrepro/sandbox"
)

// products lists the packages, archives and programs that a build left outside its tree to be
// shipped. A package in the home always is. For the rest, the trace of the first of the builds
// tells them from what was made on the way.
func (c *Copy) products(builds []*Copy) (names []string) {
	first := builds[0]
	flows := sync.OnceValue(func() *flows { return newFlows(first.trace) })
	for _, p := range c.outsideFolders() {
		for _, name := range c.writtenOutside(p.name, true) {
			kind := toolchain.ProductOf(name, func() string { return tree.Head(p.real, name[len(p.name)+1:], toolchain.HeadSize) })
			if kind == toolchain.Package && p.name == homeName {
				names = append(names, name)
				continue
			}
			// A name that the other build lacks is that of a temporary file.
			if kind == 0 || c != first || slices.ContainsFunc(builds, func(other *Copy) bool { return !tree.Exists(other.Path(name)) }) {
				continue
			}
			seen := c.SeenPath(name)
			// Beside what is taken out of a work folder lie tests and helpers. And a probe of the compiler reads no source.
			top, _, _ := strings.Cut(name[len(p.name)+1:], "/")
			isAside := kind == toolchain.Program &&
				(path.Base(path.Dir(name)) != "bin" && flows().workFolders[p.seen+"/"+top] || !flows().comesFrom(seen, c.layout.Tree, map[string]bool{}))
			if !isAside && !flows().used[seen] {
				names = append(names, name)
			}
		}
	}
	return names
}

// flows tells where the files of a run came from, and which it went on to use.
type flows struct {
	trace   *sandbox.Trace
	writers map[string][]*sandbox.Process
	// used holds the files that were run once they were written, or read by a process that passed something on.
	used map[string]bool
	// workFolders holds every folder around one of those.
	workFolders map[string]bool
}

func newFlows(trace *sandbox.Trace) *flows {
	f := &flows{trace: trace, writers: map[string][]*sandbox.Process{}, used: map[string]bool{}, workFolders: map[string]bool{}}
	writtenAt, lastWrite := map[string]int32{}, make([]int32, len(trace.Processes))
	for i, access := range inOrder(trace) {
		if file := trace.Files[access.File]; isWrite(access) {
			f.writers[file], writtenAt[file], lastWrite[i] = append(f.writers[file], &trace.Processes[i]), access.At, access.At
		}
	}
	for i, process := range trace.Processes {
		// The command's own output is the log.
		redirected := process.Stdout >= 0 && process.Stdout != trace.Processes[0].Stdout
		if redirected {
			f.writers[trace.Files[process.Stdout]] = append(f.writers[trace.Files[process.Stdout]], &trace.Processes[i])
		}
		for _, access := range process.Accesses {
			file := trace.Files[access.File]
			at, written := writtenAt[file]
			passesOn := lastWrite[i] > at || redirected && process.Start > int(at)
			if written && isRead(access) && access.At > at && (passesOn || file == process.Program || toolchain.IsObjectName(file)) {
				f.used[file] = true
				for dir := path.Dir(file); len(dir) > 1 && !f.workFolders[dir]; dir = path.Dir(dir) {
					f.workFolders[dir] = true
				}
			}
		}
	}
	return f
}

// comesFrom tells whether anything in a folder went into a file. One that no process is
// known to have written came with a folder that was moved, and may well have.
func (f *flows) comesFrom(file, folder string, seen map[string]bool) bool {
	if isBelowAny(file, folder) || len(seen) == 0 && f.writers[file] == nil {
		return true
	} else if seen[file] {
		return false
	}
	seen[file] = true
	leads := func(index int) bool { return index >= 0 && f.comesFrom(f.trace.Files[index], folder, seen) }
	return slices.ContainsFunc(f.writers[file], func(writer *sandbox.Process) bool {
		// A shell reads its script, and that is no part of what it writes.
		isShell := toolchain.Is(writer.Program, toolchain.Shell) || path.Ext(writer.Program) == ".sh"
		return !isShell && leads(writer.Stdin) || slices.ContainsFunc(writer.Accesses, func(access sandbox.Access) bool {
			return leads(int(access.From)) || !isShell && isRead(access) && leads(int(access.File))
		})
	})
}
