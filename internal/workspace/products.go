package workspace

import (
	"maps"
	"os"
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
	firsts := sync.OnceValue(func() []string { return first.products(builds) })
	for _, p := range c.outsideFolders() {
		for _, name := range c.writtenOutside(p.name, true) {
			kind := toolchain.ProductOf(name, func() string { return tree.Head(p.real, name[len(p.name)+1:], toolchain.HeadSize) })
			if kind == toolchain.Package && p.name == homeName {
				names = append(names, name)
				continue
			}
			// A name that the other build lacks is that of a temporary file. In a folder
			// of the home that both have, it is that of an archive with a date in it.
			stable := name
			if kind == toolchain.Archive && p.name == homeName {
				stable = path.Dir(name)
			}
			if kind == 0 || slices.ContainsFunc(builds, func(other *Copy) bool { return !tree.Exists(other.Path(stable)) }) {
				continue
			}
			isNamesake := func(other string) bool { return path.Dir(other) == stable && !tree.Exists(c.Path(other)) }
			if c == first && c.ships(flows(), p, name, kind) || c != first && !tree.Exists(first.Path(name)) && slices.ContainsFunc(firsts(), isNamesake) {
				names = append(names, name)
			}
		}
	}
	return names
}

// ships tells a file in an outside folder that is an end in itself from one that was made on the way.
func (c *Copy) ships(f *flows, p outsideFolder, name string, kind toolchain.Product) bool {
	seen := c.SeenPath(name)
	// Beside what is taken out of a work folder lie tests and helpers. And a probe of the compiler reads no source.
	top, _, _ := strings.Cut(name[len(p.name)+1:], "/")
	isAside := kind == toolchain.Program &&
		(path.Base(path.Dir(name)) != "bin" && f.workFolders[p.seen+"/"+top] || !f.comesFrom(seen, c.layout.Tree, map[string]bool{}))
	return !isAside && !f.used[seen]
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
	shown := onlyShown(trace, lastWrite)
	for i, process := range trace.Processes {
		redirected := !shown[process.Stdout]
		if redirected {
			f.writers[trace.Files[process.Stdout]] = append(f.writers[trace.Files[process.Stdout]], &trace.Processes[i])
		}
		for _, access := range process.Accesses {
			file := trace.Files[access.File]
			at, written := writtenAt[file]
			// What is summed or signed is about to be shipped.
			passesOn := (lastWrite[i] > at || redirected && process.Start > int(at)) && !toolchain.Is(process.Program, toolchain.Digester)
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

// onlyShown returns the outputs from which nothing reaches a file: the log, /dev/null,
// and each pipe whose readers write to no other.
func onlyShown(trace *sandbox.Trace, lastWrite []int32) map[int]bool {
	shown := map[int]bool{-1: true}
	if len(trace.Processes) > 0 {
		shown[trace.Processes[0].Stdout], shown[slices.Index(trace.Files, os.DevNull)] = true, true
	}
	// The stages of a pipeline start in any order, so each round may add one.
	for count := 0; count != len(shown); {
		count = len(shown)
		quiet := map[int]bool{}
		for i, process := range trace.Processes {
			if others, known := quiet[process.Stdin]; process.Stdin >= 0 && strings.HasPrefix(trace.Files[process.Stdin], "pipe:") {
				quiet[process.Stdin] = (others || !known) && lastWrite[i] == 0 && shown[process.Stdout]
			}
		}
		maps.DeleteFunc(quiet, func(_ int, is bool) bool { return !is })
		maps.Copy(shown, quiet)
	}
	return shown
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
