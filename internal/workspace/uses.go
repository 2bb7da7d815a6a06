package workspace

import (
	"cmp"
	"fmt"
	"iter"
	"path"
	"slices"

	"github.com/sandrepro/sandrepro/internal/tree"
	"github.com/sandrepro/sandrepro/sandbox"
)

func isRead(access sandbox.Access) bool { return access.Kind == sandbox.Read }

func isWrite(access sandbox.Access) bool { return !isRead(access) && access.Kind != sandbox.Listed }

// inOrder yields the accesses of a run as they happened, each with the index of its process.
func inOrder(trace *sandbox.Trace) iter.Seq2[int, sandbox.Access] {
	type event struct {
		sandbox.Access
		process int
	}
	var events []event
	for i, process := range trace.Processes {
		for _, access := range process.Accesses {
			events = append(events, event{access, i})
		}
	}
	slices.SortStableFunc(events, func(a, b event) int { return cmp.Compare(a.At, b.At) })
	return func(yield func(int, sandbox.Access) bool) {
		_ = slices.ContainsFunc(events, func(e event) bool { return !yield(e.process, e.Access) })
	}
}

// accessed is the set of paths, as the build saw them, with an access of a wanted kind.
func (c *Copy) accessed(wanted func(sandbox.Access) bool) map[string]bool {
	paths := map[string]bool{}
	for _, process := range c.trace.Processes {
		for _, access := range process.Accesses {
			if wanted(access) {
				paths[c.trace.Files[access.File]] = true
			}
		}
	}
	return paths
}

// findUses maps each file of the source that was run, read, moved or linked before anything
// wrote it to the first program that did more than run it, if one did.
func (c *Copy) findUses() map[string]string {
	uses, written := map[string]string{}, map[string]bool{}
	use := func(file int32, program string) {
		seen := c.trace.Files[file]
		name, inside := tree.Within(c.layout.Tree, seen)
		if program == seen {
			program = ""
		}
		if inside && !written[name] && c.source.root.Find(name).IsFile() && !c.replacedUnseen(name, written) {
			uses[name] = cmp.Or(uses[name], program)
		}
	}
	for process, access := range inOrder(c.trace) {
		if access.From >= 0 {
			use(access.From, c.trace.Processes[process].Program)
		}
		if isRead(access) {
			use(access.File, c.trace.Processes[process].Program)
		} else if name, inside := tree.Within(c.layout.Tree, c.trace.Files[access.File]); inside && isWrite(access) {
			written[name] = true
		}
	}
	return uses
}

// replacedUnseen tells whether a file came with a folder that was moved into place.
func (c *Copy) replacedUnseen(name string, written map[string]bool) bool {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if written[dir] {
			return c.wrote(c.source.relative(name))
		}
	}
	return false
}

// CheckCopies fails if a file that the first build used changed while one of the copies
// was being made. That build's trace must hold its reads.
func CheckCopies(builds ...*Copy) error {
	for _, c := range builds {
		for _, name := range c.copied.Changed {
			if _, used := builds[0].uses()[name]; used {
				return fmt.Errorf("%s changed while the source was being copied: run the check again, and leave the source alone meanwhile", c.source.relative(name))
			}
		}
	}
	return nil
}

// SourceHolds tells whether a text stood all along in a file of the user's source that the build used.
func (c *Copy) SourceHolds(text string) bool {
	for name := range c.uses() {
		if tree.Mention(path.Join(c.workspace.Source(), c.source.relative(name)), []string{text}) != "" {
			return true
		}
	}
	return false
}
