package workspace

import (
	"path"

	"github.com/sandrepro/sandrepro/internal/tree"
	"github.com/sandrepro/sandrepro/internal/workspace/home"
)

// copyModules has each home copy the Go modules that the source requires. Go compiles
// them where they lie, and scripts look through their folders.
func (w *Workspace) copyModules() {
	if !w.sourceHas("go.mod") {
		return
	}
	var folders []string
	for name, node := range w.source.root.All() {
		if (node.Name == "go.mod" || node.Name == "go.sum") && !isDependency(name) {
			folders = append(folders, home.Modules(tree.Head(w.source.top, name, maxScript))...)
		}
	}
	w.home = w.home.WithModules(folders)
}

// CopyResolved looks in what a build wrote for the real paths of linked downloads,
// which would be the same in every build. Later builds get copies of those. It tells
// whether there are any, and must not be called while a build is being made.
func (w *Workspace) CopyResolved(b *Build) bool {
	origins := w.home.Origins()
	if len(origins) == 0 {
		return false
	}
	var prefixes, linked []string
	for origin := range origins {
		prefixes = append(prefixes, origin+"/")
	}
	records, dir := b.records(), b.inSlot(b.Real.Tree)
	for name, node := range b.made {
		if name = path.Join(dir, name); !node.IsFile() || records.System(name) != "" {
			continue
		}
		for prefix, rest := range tree.Mentions(path.Join(b.slot, name), prefixes) {
			if link := home.LinkOnTheWay(b.Real.Home, path.Join(origins[path.Clean(prefix)], rest)); link != "" {
				linked = append(linked, link)
			}
		}
	}
	w.home = w.home.WithCopies(linked)
	return linked != nil
}

// LinkedStores lists the folders of downloads that builds
// use where they lie, and that are too large to be copied.
func (w *Workspace) LinkedStores() []string { return w.home.LinkedStores() }
