package workspace

import (
	"cmp"
	"context"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"sync"

	"github.com/sandrepro/sandrepro/internal/tree"
)

// output is what a build left. The keys of its maps are relative to the user's source.
type output struct {
	// after lists the build's slot, less its home, TMPDIR and git folders.
	after *tree.Node
	// made holds what is new or rewritten. A folder is there only if it is empty.
	made map[string]*tree.Node
	// altered holds what the build changed without writing it.
	altered map[string]alteration

	// These are worked out from the trace when they are first asked for.
	tracedWrites func() map[string]bool
	uses         func() []use
}

type alteration uint8

const (
	removed alteration = 1 + iota
	// emptied is a folder that has lost all that it held.
	emptied
	// flipped is a file whose exec bit was set or cleared.
	flipped
)

// wrote tells whether the build made or rewrote a path, relative to the source.
func (b *Build) wrote(name string) bool { return b.made[name] != nil }

// written lists, in order, all that the build wrote.
func (b *Build) written() []string { return slices.Sorted(maps.Keys(b.made)) }

// inSlot returns a real path of the build relative to its slot.
func (b *Build) inSlot(realPath string) string {
	name, _ := tree.Within(b.slot, realPath)
	return name
}

// findOutput compares the build's folders with the record of the copy.
func (b *Build) findOutput(ctx context.Context) error {
	top := b.inSlot(b.top())
	skipped := map[string]bool{b.inSlot(b.Real.Home): true, b.inSlot(b.Real.Tmp): true}
	for name := range b.source.repositories {
		skipped[path.Join(top, name, ".git")] = true
	}
	after, err := tree.Scanner{Unlock: true, Visit: func(dir string, node *tree.Node) {
		node.Children = slices.DeleteFunc(node.Children, func(child *tree.Node) bool {
			return !child.IsFile() && skipped[tree.Join(dir, child.Name)]
		})
	}}.Scan(ctx, b.slot)
	if err != nil {
		return err
	}
	b.output = output{
		after: after, made: map[string]*tree.Node{}, altered: map[string]alteration{},
		tracedWrites: sync.OnceValue(func() map[string]bool { return b.accessed(isWrite) }),
		uses:         sync.OnceValue(b.findUses),
	}
	b.findChanges(".", b.source.root, after.Find(top))
	b.findBeside(".", after)
	return nil
}

// findChanges notes what the build did in a folder of the tree, given that folder in
// the source and after the build. Either may be nil.
func (b *Build) findChanges(dir string, source, after *tree.Node) {
	for before, now := range tree.Pairs(source, after) {
		if stamp, _ := b.copied.Stamp(before); now != nil && !now.IsDir() && now.Stamp == stamp {
			continue
		}
		name := tree.Join(dir, cmp.Or(now, before).Name)
		switch {
		case now == nil:
			b.altered[b.source.relative(name)] = removed
		case len(now.Children) > 0:
		case b.rewrote(name, before, now):
			b.made[b.source.relative(name)] = now
		case len(before.Children) > 0:
			b.altered[b.source.relative(name)] = emptied
		case now.IsExecutable() != before.IsExecutable():
			b.altered[b.source.relative(name)] = flipped
		}
		b.findChanges(name, before, now)
	}
}

// findBeside notes the files that the build wrote at or below a path of its slot, outside the tree.
func (b *Build) findBeside(name string, node *tree.Node) {
	switch {
	case !node.IsDir():
		relative, _ := filepath.Rel(b.inSlot(b.Real.Tree), name)
		b.made[relative] = node
	case name != b.inSlot(b.top()):
		for _, child := range node.Children {
			b.findBeside(tree.Join(name, child.Name), child)
		}
	}
}

// rewrote tells whether what is now at a path of the tree, with a stamp other than
// its copy had, is the build's work.
func (b *Build) rewrote(name string, before, now *tree.Node) bool {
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
	return b.tracedWrites()[path.Join(b.layout.Tree, name)] || !tree.Equal(b.source.top, b.top(), name)
}

// alteredUnlike lists what b removed or changed without writing it, where other did
// not do the same. A folder that still holds something in other is left to its files.
func (b *Build) alteredUnlike(other *Build) []string {
	var names []string
	for name, how := range b.altered {
		node := other.after.Find(path.Join(other.inSlot(other.Real.Tree), name))
		if other.altered[name] != how && node != nil && len(node.Children) == 0 {
			names = append(names, name)
		}
	}
	return names
}
