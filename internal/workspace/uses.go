package workspace

import (
	"cmp"
	"path"
	"slices"

	"github.com/sandrepro/sandrepro/internal/tree"
	"github.com/sandrepro/sandrepro/sandbox"
)

// inTree returns a file of the trace relative to the tree's top, if it lies there.
func (b *Build) inTree(file int32) (string, bool) {
	return tree.Within(b.layout.Tree, b.trace.Files[file])
}

// accessed is the set of paths, as the build saw them, with an access of a wanted kind.
func (b *Build) accessed(wanted func(sandbox.Access) bool) map[string]bool {
	paths := map[string]bool{}
	for _, process := range b.trace.Processes {
		for _, access := range process.Accesses {
			if wanted(access) {
				paths[b.trace.Files[access.File]] = true
			}
		}
	}
	return paths
}

func isRead(access sandbox.Access) bool { return access.Kind == sandbox.Read }

func isWrite(access sandbox.Access) bool { return !isRead(access) && access.Kind != sandbox.Listed }

// use is a process's reading of a file as it was copied.
type use struct {
	name    string
	process *sandbox.Process
}

// findUses lists the reads, moves and links of files of the source that nothing had yet written.
func (b *Build) findUses() []use {
	type event struct {
		use
		at    int32
		wrote bool
	}
	var events []event
	for i := range b.trace.Processes {
		process := &b.trace.Processes[i]
		for _, access := range process.Accesses {
			if access.From >= 0 {
				if name, ok := b.inTree(access.From); ok {
					events = append(events, event{use{name, process}, access.At, false})
				}
			}
			if name, ok := b.inTree(access.File); ok && access.Kind != sandbox.Listed {
				events = append(events, event{use{name, process}, access.At, isWrite(access)})
			}
		}
	}
	slices.SortStableFunc(events, func(a, b event) int { return cmp.Compare(a.at, b.at) })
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

// usedFiles is the set of the names in the build's uses.
func (b *Build) usedFiles() map[string]bool {
	used := map[string]bool{}
	for _, u := range b.uses() {
		used[u.name] = true
	}
	return used
}

// replacedUnseen tells whether a file came with a folder that was moved into place.
func (b *Build) replacedUnseen(name string, written map[string]bool) bool {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if written[dir] {
			return b.wrote(b.source.relative(name))
		}
	}
	return false
}

// SourceHolds tells whether a text stood all along in a file of the user's source that the build used.
func (b *Build) SourceHolds(text string) bool {
	for name := range b.usedFiles() {
		if tree.Mention(path.Join(b.workspace.Source(), b.source.relative(name)), []string{text}) != "" {
			return true
		}
	}
	return false
}
