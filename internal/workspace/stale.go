package workspace

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/internal/tree"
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
		stale = first.keptGenerated(uses)
	}
	if len(stale) == 0 {
		return nil
	}
	for i, name := range stale {
		stale[i] = first.source.relative(name)
	}
	return fmt.Errorf("the source has been built before: %s %s, so a leak there would go unseen\n"+
		"check a clean tree (after `make clean`, say), or name a file that is a real input with --include", how, some(stale))
}

// usedStale lists the leftovers that the build linked or packed. One that it only
// ran is a tool, like any other on the machine.
func (b *Build) usedStale(uses []use) (stale []string, how string) {
	judged := map[string]bool{}
	for _, u := range uses {
		if judged[u.name] || u.process.Program == path.Join(b.layout.Tree, u.name) {
			continue
		}
		if judged[u.name] = true; b.source.mayBeLeftover(u.name) && isCompiled(b.source.top, u.name) {
			if stale = append(stale, u.name); how == "" {
				how = path.Base(u.process.Program) + " used the old"
			}
		}
	}
	return stale, how
}

// keptStale lists what make or ninja could have built, and found up to date. That
// takes no more than a stat, so the trace does not show it.
func (b *Build) keptStale() []string {
	recipes, artifacts := b.recipes(), b.workspace.artifacts
	if len(recipes) == 0 && artifacts == nil {
		return nil
	}
	top := b.after.Find(b.inSlot(b.RealPath(b.layout.Tree)))
	var kept []string
	for name, node := range b.source.root.All() {
		relative := b.source.relative(name)
		if !node.IsFile() || !mayBeBuilt(node) || !b.source.mayBeLeftover(name) || b.Wrote(relative) || top.Find(name) == nil {
			continue
		}
		if artifacts == nil || artifacts.match(relative) {
			if isCompiled(b.source.top, name) || isArchiveName(name) {
				kept = append(kept, name)
			}
		}
	}
	if len(kept) == 0 || artifacts != nil {
		return kept
	}
	return b.buildable(kept, recipes)
}

// mayBeLeftover is false for a file that is an input, by its mark or by its nature.
func (s *source) mayBeLeftover(name string) bool {
	return s.root.Find(name).Marks&input == 0 && !isDependency(name)
}

// isDependency tells whether a path lies in a folder of other people's code, or of test data.
func isDependency(name string) bool {
	return slices.ContainsFunc(strings.Split(path.Dir(name), "/"), func(folder string) bool {
		return slices.Contains([]string{
			"node_modules", "vendor", "site-packages", ".venv", "venv", ".yarn", ".cargo", ".m2", ".git", "testdata",
		}, folder)
	})
}

// mayBeBuilt spares most files the cost of being opened.
func mayBeBuilt(node *tree.Node) bool {
	return node.IsExecutable() || strings.Contains(node.Name, ".so") || isArchiveName(node.Name) ||
		slices.Contains([]string{".o", ".obj", ".a", ".ko", ".rlib", ".class", ".bc", ".wasm", ".gch"}, path.Ext(node.Name))
}

func isArchiveName(name string) bool {
	return slices.Contains([]string{".tar", ".gz", ".tgz", ".xz", ".bz2", ".zst", ".zip", ".jar", ".whl", ".deb", ".rpm"}, path.Ext(name))
}

// isCompiled tells whether a file is an object, a library or a program.
func isCompiled(root, name string) bool {
	head := tree.Head(root, name, 24)
	return !strings.HasPrefix(head, "!<arch>\ndebian-binary") && slices.ContainsFunc([]string{
		"\x7fELF", "!<arch>\n", "!<thin>\n", "\xca\xfe\xba\xbe", "BC\xc0\xde", "\x00asm", "gpch", "MZ\x90\x00",
	}, func(magic string) bool { return strings.HasPrefix(head, magic) })
}
