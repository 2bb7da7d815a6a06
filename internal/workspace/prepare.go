package workspace

import (
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"

	"github.com/sandrepro/sandrepro/internal/toolchain"
	"github.com/sandrepro/sandrepro/internal/tree"
	"github.com/sandrepro/sandrepro/internal/workspace/checkout"
	"github.com/sandrepro/sandrepro/internal/workspace/home"
	"github.com/sandrepro/sandrepro/sandbox"
)

// Prepare runs a command once, in a copy of the source, with the network and a writable home.
// If it succeeds, later builds inherit its tree and its downloads, less what it compiled. The
// result of an earlier check is taken instead while all that it depended on is unchanged.
func (w *Workspace) Prepare(ctx context.Context, policy sandbox.Policy, command sandbox.Command) (*Copy, *sandbox.Trace, error) {
	// It runs where its files stay, so that paths which it records, as in the scripts
	// of a Python environment, still lead somewhere.
	slot := filepath.Join(w.space.Dir, "prepared")
	if w.shelved = w.shelve(policy, command); w.shelved != nil {
		slot, policy.Readable = filepath.Join(w.shelved.Dir, "s"), slices.Concat(policy.Readable, usersFolders())
	}
	c := &Copy{
		workspace: w, source: w.source, home: home.Survey(w.options.Env, true, w.sourceHas), slot: slot, stage: slot,
		layout: Layout{Tree: filepath.Join(slot, "tree", filepath.Base(w.source.top)), Home: filepath.Join(slot, "home"), Umask: 0o022},
	}
	var p preparation
	var repeatable bool
	if w.shelved != nil {
		p, repeatable = c.recall(w.shelved.Label, policy, command)
	}
	if repeatable && c.restore(ctx, p) == nil {
		c.Reused = "--prepare was not run again, since nothing that it read has changed: remove " + w.shelved.Dir + " to fetch afresh"
	} else {
		c.layout.Clock = w.opened
		if err := errors.Join(tree.Remove(slot), tree.Remove(c.private()), c.populate(ctx)); err != nil {
			return nil, nil, err
		}
		policy.Network, policy.Record = true, sandbox.RecordReads
		if trace, err := c.Run(ctx, policy, command); err != nil || trace.ExitCode != 0 {
			return c, trace, err
		}
		if p, repeatable = c.describe(); repeatable {
			p.Inputs = c.digest(p, policy, command)
		}
	}
	if w.shelved != nil && repeatable {
		c.remember(ctx, w.shelved, p)
	}
	// If no compiler ran, the programs that the command left are downloads.
	compiled := slices.ContainsFunc(p.Trace.Processes, func(p sandbox.Process) bool { return toolchain.MayCompile(p.Program) })
	w.source, w.home = c.asSource(ctx, p.Fetched, compiled), c.home.Inherit(c.Real.Home, w.options.Network, compiled)
	w.readable = append(w.readable, slot)
	w.findModules()
	return c, c.trace, nil
}

// asSource makes a source of the tree that a build left.
func (c *Copy) asSource(ctx context.Context, fetched map[string]bool, compiled bool) *source {
	old := c.source
	s := &source{
		top: c.layout.Tree, prefix: old.prefix, root: c.after.Find(c.inSlot(c.layout.Tree)),
		repositories: map[string]*checkout.Repository{}, left: old.left,
	}
	if !s.root.IsDir() {
		s.root = &tree.Node{Mode: old.root.Mode}
	}
	workTrees := slices.Collect(maps.Keys(old.repositories))
	s.root.Marks = old.root.Marks
	for dir, node := range s.root.All() {
		node.Children = slices.DeleteFunc(node.Children, func(child *tree.Node) bool {
			name := tree.Join(dir, child.Name)
			before, relative := old.root.Find(name), old.relative(name)
			switch {
			case before != nil && !c.wrote(relative):
				child.Marks = before.Marks
			case child.Name == ".git" && checkout.At(filepath.Join(s.top, dir), nil) != nil:
				workTrees = append(workTrees, dir)
				return true
			case c.workspace.include.name(relative):
				child.Marks = fresh | input | named
			case c.workspace.include.match(relative), child.IsFile() && fetched[name]:
				child.Marks = fresh | input | swept
			case !child.IsFile() || toolchain.IsDependency(name) || !toolchain.IsCompiled(tree.Head(s.top, name, toolchain.HeadSize)):
				child.Marks = fresh | prepared
			case compiled:
				s.left = append(s.left, name)
				return true
			default:
				child.Marks = fresh | input | prepared
			}
			return false
		})
	}
	for _, dir := range workTrees {
		if repository := checkout.At(filepath.Join(s.top, dir), c.workspace.options.Env); repository != nil {
			s.repositories[dir] = repository
		}
	}
	s.prune(".", s.root)
	s.index(ctx)
	return s
}
