package workspace

import (
	"cmp"
	"fmt"
	"path"

	"github.com/sandrepro/sandrepro/internal/toolchain"
)

// maxScript is how much of a script or makefile is searched.
const maxScript = 4 << 20

// CheckInputs fails if builds that succeeded had unsound inputs: what the first,
// whose trace must hold its reads, used was compiled before or changed while it was
// being copied. [Workspace.Artifacts] calls it.
func CheckInputs(builds ...*Build) error {
	first := builds[0]
	uses := first.uses()
	changed := map[string]bool{}
	for _, b := range builds {
		for _, name := range b.copied.Changed {
			changed[name] = true
		}
	}
	for _, u := range uses {
		if changed[u.name] {
			return fmt.Errorf("%s changed while the source was being copied: run the check again, and leave the source alone meanwhile", first.source.relative(u.name))
		}
	}

	stale, how := first.usedStale(uses)
	if len(stale) == 0 {
		stale, how = first.keptStale(), "the build left as it found"
	}
	if len(stale) == 0 {
		return nil
	}
	return fmt.Errorf("the source has been built before: %s %s, so a leak there would go unseen\n"+
		"check a clean tree (after `make clean`, say), or name a file that is a real input with --include", how, Some(first.source.relatives(stale)))
}

// usedStale lists the leftovers that the build linked or packed. One that it only
// ran is a tool, like any other on the machine.
func (b *Build) usedStale(uses []use) (stale []string, how string) {
	judged := map[string]bool{}
	for _, u := range uses {
		if judged[u.name] || u.process.Program == path.Join(b.layout.Tree, u.name) {
			continue
		}
		judged[u.name] = true
		if b.source.mayBeLeftover(u.name) && isCompiled(b.source.top, u.name) {
			stale = append(stale, u.name)
			how = cmp.Or(how, path.Base(u.process.Program)+" used the old")
		}
	}
	return stale, how
}

// keptStale lists what make or ninja could have built, and found up to date. That
// takes no more than a stat, so the trace does not show it.
func (b *Build) keptStale() []string {
	runs, artifacts := b.makeRuns(), b.workspace.artifacts
	if runs == nil && artifacts == nil {
		return nil
	}
	var kept []string
	for name, node := range b.source.root.All() {
		if !node.IsFile() || !mayBeBuilt(node) || !b.keptOld(name) {
			continue
		}
		if (artifacts == nil || artifacts.match(b.source.relative(name))) && (toolchain.IsArchiveName(name) || isCompiled(b.source.top, name)) {
			kept = append(kept, name)
		}
	}
	if kept == nil || artifacts != nil {
		return kept
	}
	return b.buildable(kept, runs)
}

// kept tells whether the build neither rewrote nor removed a path of the source.
func (b *Build) kept(name string) bool {
	relative := b.source.relative(name)
	return !b.wrote(relative) && b.altered[relative] != removed
}

// keptOld tells whether the build kept a file that may be a leftover.
func (b *Build) keptOld(name string) bool { return b.source.mayBeLeftover(name) && b.kept(name) }

// mayBeLeftover is true for a file that an earlier build may have made.
func (s *source) mayBeLeftover(name string) bool {
	node := s.root.Find(name)
	return mayBeGenerated(name, node) && node.Marks&prepared == 0
}
