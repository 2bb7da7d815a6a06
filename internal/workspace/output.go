package workspace

import (
	"context"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"sync"

	"github.com/sandrepro/sandrepro/internal/tree"
	"github.com/sandrepro/sandrepro/sandbox"
)

// output is what a build left.
type output struct {
	// after lists the build's slot, less its home, TMPDIR and git folders.
	after *tree.Node
	// wrote holds what is new or rewritten, by its path relative to the user's source.
	// A folder is there only if it is empty.
	wrote map[string]*tree.Node
}

// Wrote tells whether the build made or rewrote a path, relative to the source.
func (b *Build) Wrote(name string) bool { return b.wrote[name] != nil }

// Written lists, in order, all for which [Build.Wrote] holds.
func (b *Build) Written() []string { return slices.Sorted(maps.Keys(b.wrote)) }

// inSlot returns a real path of the build relative to its slot.
func (b *Build) inSlot(realPath string) string {
	name, _ := tree.Within(b.slot, realPath)
	return name
}

// findOutput compares the build's folders with the record of the copy.
func (b *Build) findOutput(ctx context.Context) error {
	top := b.inSlot(b.RealPath(b.layout.Tree))
	skipped := map[string]bool{b.inSlot(b.Real.Home): true, b.inSlot(b.Real.Tmp): true}
	for name := range b.source.repositories {
		skipped[path.Join(top, name, ".git")] = true
	}
	var err error
	b.after, err = tree.Scanner{Unlock: true, Visit: func(dir string, node *tree.Node) {
		node.Children = slices.DeleteFunc(node.Children, func(child *tree.Node) bool {
			return !child.IsFile() && skipped[tree.Join(dir, child.Name)]
		})
	}}.Scan(ctx, b.slot)
	if err != nil {
		return err
	}

	b.wrote = map[string]*tree.Node{}
	b.findChanges(".", b.source.root, b.after.Find(top), sync.OnceValue(b.tracedWrites))
	b.findBeside(".", b.after)
	return nil
}

// findChanges notes what the build did in a folder of the tree. before is the folder
// in the source, and either side may be nil.
func (b *Build) findChanges(dir string, before, now *tree.Node, traced func() map[string]bool) {
	for old, node := range tree.Pairs(before, now) {
		if node == nil {
			continue
		}
		if stamp, _ := b.copied.Stamp(old); !node.IsDir() && node.Stamp == stamp {
			continue
		}
		name := tree.Join(dir, node.Name)
		if len(node.Children) == 0 && b.rewrote(name, old, node, traced) {
			b.wrote[b.source.relative(name)] = node
		}
		b.findChanges(name, old, node, traced)
	}
}

// findBeside notes the files that the build wrote in a folder of its slot, outside the tree.
func (b *Build) findBeside(dir string, node *tree.Node) {
	switch {
	case !node.IsDir():
		relative, _ := filepath.Rel(b.inSlot(b.Real.Tree), dir)
		b.wrote[relative] = node
	case dir != b.inSlot(b.RealPath(b.layout.Tree)):
		for _, child := range node.Children {
			b.findBeside(tree.Join(dir, child.Name), child)
		}
	}
}

// rewrote tells whether what is now at a path of the tree is the build's work.
func (b *Build) rewrote(name string, before, now *tree.Node, traced func() map[string]bool) bool {
	stamp, copied := b.copied.Stamp(before)
	switch {
	case !copied || before.Type() != now.Type():
		return true
	case now.IsDir():
		return false
	case !now.IsFile() || now.Stamp.Inode != stamp.Inode || now.Size != before.Size || !now.MTime.Equal(b.look(before).MTime):
		return true
	}
	// Only the ctime has moved. A chmod or a new hard link does that, but so does a
	// build that writes a file and then gives it the mtime that it had.
	return traced()[name] || !tree.Equal(b.source.top, b.RealPath(b.layout.Tree), name)
}

// tracedWrites is the set of the tree's paths that the trace shows written.
func (b *Build) tracedWrites() map[string]bool {
	written := map[string]bool{}
	for _, process := range b.trace.Processes {
		for _, access := range process.Accesses {
			if name, ok := b.inTree(access.File); ok && isWrite(access) {
				written[name] = true
			}
		}
	}
	return written
}

func isWrite(access sandbox.Access) bool {
	return access.Kind != sandbox.Read && access.Kind != sandbox.Listed
}

// inTree returns a file of the trace relative to the tree's top, if it lies there.
func (b *Build) inTree(file int32) (string, bool) {
	return tree.Within(b.layout.Tree, b.trace.Files[file])
}

// use is a process's reading of a file as it was copied.
type use struct {
	name    string
	process *sandbox.Process
}

// uses lists the reads, moves and links of files of the source that nothing had yet written.
func (b *Build) uses() []use {
	type event struct {
		use
		at    int32
		wrote bool
	}
	var events []event
	for i := range b.trace.Processes {
		process := &b.trace.Processes[i]
		for _, access := range process.Accesses {
			if access.Kind == sandbox.Renamed || access.Kind == sandbox.Linked {
				if name, ok := b.inTree(max(access.From, 0)); ok && access.From >= 0 {
					events = append(events, event{use{name, process}, access.At, false})
				}
			}
			if name, ok := b.inTree(access.File); ok && access.Kind != sandbox.Listed {
				events = append(events, event{use{name, process}, access.At, access.Kind != sandbox.Read})
			}
		}
	}
	slices.SortStableFunc(events, func(a, b event) int { return int(a.at - b.at) })
	var uses []use
	written := map[string]bool{}
	for _, event := range events {
		if event.wrote {
			written[event.name] = true
		} else if !written[event.name] && b.source.root.Find(event.name).IsFile() && !b.replacedUnseen(event.name, written) {
			uses = append(uses, event.use)
		}
	}
	return uses
}

// replacedUnseen tells whether a file came with a folder that was moved into place.
func (b *Build) replacedUnseen(name string, written map[string]bool) bool {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if written[dir] {
			return b.Wrote(b.source.relative(name))
		}
	}
	return false
}
