package source

import (
	"path"
	"slices"

	"github.com/sandrepro/sandrepro/internal/blame/provenance"
	"github.com/sandrepro/sandrepro/sandbox"
)

// reads returns the paths that a process read.
func (f *Finder) reads(id int) (paths []string) {
	if stdin := f.Nodes[id].Stdin; stdin >= 0 {
		paths = append(paths, f.Trace.Files[stdin])
	}
	for access, seen := range f.Accesses(id) {
		if access.Kind == sandbox.Read {
			paths = append(paths, seen)
		}
	}
	return unique(paths)
}

// step returns a process and all that it started.
func (f *Finder) step(id int) []int { return slices.Collect(f.Family(id, nil)) }

// filesUsed returns the last names of the files that a step named, read or wrote.
func (f *Finder) filesUsed(top int) (names []string) {
	for id := range f.Family(top, nil) {
		for _, arg := range f.Nodes[id].Args {
			names = append(names, path.Base(arg))
		}
		for _, seen := range f.Accesses(id) {
			names = append(names, path.Base(seen))
		}
	}
	return unique(names)
}

// upstream returns the paths of what a file was made from, nearest first.
func (f *Finder) upstream(seen string) (paths []string) {
	const most = 3000
	queue, visited := []*provenance.Content{f.At(seen)}, map[int]bool{}
	for ; len(queue) > 0 && queue[0] != nil && len(paths) < most; queue = queue[1:] {
		if from := queue[0].From; from != nil {
			queue, paths = append(queue, from), append(paths, from.Path)
			continue
		}
		for _, writer := range queue[0].Writers {
			if visited[writer] {
				continue
			}
			visited[writer], paths = true, append(paths, f.Nodes[writer].Sources...)
			for _, input := range f.Nodes[writer].Inputs {
				queue, paths = append(queue, input.Content), append(paths, input.At)
			}
		}
	}
	return unique(paths)
}
