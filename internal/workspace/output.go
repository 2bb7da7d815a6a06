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
	uses         func() map[string]string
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
func (c *Copy) wrote(name string) bool { return c.made[name] != nil }

// kept tells whether the build neither rewrote nor removed a path of the tree.
func (c *Copy) kept(name string) bool {
	relative := c.source.relative(name)
	return !c.wrote(relative) && c.altered[relative] != removed
}

// written lists, in order, all that the build wrote.
func (c *Copy) written() []string { return slices.Sorted(maps.Keys(c.made)) }

// inSlot returns a real path of the build relative to its slot.
func (c *Copy) inSlot(realPath string) string {
	name, _ := tree.Within(c.slot, realPath)
	return name
}

// findOutput compares the build's folders with the record of the copy.
func (c *Copy) findOutput(ctx context.Context) error {
	top := c.inSlot(c.top())
	home, skipped := c.inSlot(c.Real.Home), map[string]bool{c.inSlot(c.Real.Tmp): true}
	for name := range c.source.repositories {
		skipped[path.Join(top, name, ".git")] = true
	}
	after, err := tree.Scanner{Unlock: true, Visit: func(dir string, node *tree.Node) {
		node.Children = slices.DeleteFunc(node.Children, func(child *tree.Node) bool {
			// A recorded path may lie in the home.
			name := tree.Join(dir, child.Name)
			return !child.IsFile() && skipped[name] || isBelowAny(name+"/", home) && !isBelowAny(top+"/", name) && !isBelowAny(name, top)
		})
	}}.Scan(ctx, c.slot)
	if err != nil {
		return err
	}
	c.output = output{
		after: after, made: map[string]*tree.Node{}, altered: map[string]alteration{},
		tracedWrites: sync.OnceValue(func() map[string]bool { return c.accessed(isWrite) }),
		uses:         sync.OnceValue(c.findUses),
	}
	c.findChanges(".", c.source.root, after.Find(top))
	c.findBeside(".", after)
	return nil
}

// findChanges notes what the build did in a folder of the tree, given that folder in
// the source and after the build. Either may be nil.
func (c *Copy) findChanges(dir string, source, after *tree.Node) {
	for before, now := range tree.Pairs(source, after) {
		if stamp, _ := c.copied.Stamp(before); now != nil && !now.IsDir() && now.Stamp == stamp {
			continue
		}
		name := tree.Join(dir, cmp.Or(now, before).Name)
		switch {
		case now == nil:
			c.altered[c.source.relative(name)] = removed
		case len(now.Children) > 0:
		case c.rewrote(name, before, now):
			c.made[c.source.relative(name)] = now
		case len(before.Children) > 0:
			c.altered[c.source.relative(name)] = emptied
		case now.IsExecutable() != before.IsExecutable():
			c.altered[c.source.relative(name)] = flipped
		}
		c.findChanges(name, before, now)
	}
}

// findBeside notes the files that the build wrote at or below a path of its slot, outside the tree.
func (c *Copy) findBeside(name string, node *tree.Node) {
	switch {
	case !node.IsDir():
		relative, _ := filepath.Rel(c.inSlot(c.Real.Tree), name)
		c.made[relative] = node
	case name != c.inSlot(c.top()):
		for _, child := range node.Children {
			c.findBeside(tree.Join(name, child.Name), child)
		}
	}
}

// rewrote tells whether what is now at a path of the tree, with a stamp other than
// its copy had, is the build's work.
func (c *Copy) rewrote(name string, before, now *tree.Node) bool {
	stamp, copied := c.copied.Stamp(before)
	switch {
	case !copied || before.Type() != now.Type():
		return true
	case now.IsDir():
		return false
	case !now.IsFile() || now.Stamp.Inode != stamp.Inode || now.Size != before.Size || !now.MTime.Equal(c.look(before).MTime):
		return true
	}
	// Only the ctime has moved. A chmod or a new hard link does that, but so does a
	// build that writes a file and then gives it the mtime that it had.
	return c.tracedWrites()[path.Join(c.layout.Tree, name)] || !tree.Equal(c.source.top, c.top(), name)
}

// alteredUnlike lists what c removed or changed without writing it, where other did
// not do the same. A folder that still holds something in other is left to its files.
func (c *Copy) alteredUnlike(other *Copy) []string {
	var names []string
	for name, how := range c.altered {
		node := other.after.Find(path.Join(other.inSlot(other.Real.Tree), name))
		if other.altered[name] != how && node != nil && len(node.Children) == 0 {
			names = append(names, name)
		}
	}
	return names
}
