package workspace

import (
	"maps"
	"path"
	"slices"

	"github.com/sandrepro/sandrepro/internal/toolchain"
	"github.com/sandrepro/sandrepro/internal/tree"
)

// Inherited is a file that [Workspace.Prepare] made, and so is the same in every build.
type Inherited struct {
	// Name is relative to the source, or begins with "~/".
	Name string
	// Path is where the original lies.
	Path string
	// Folder is the dependency folder or the entry of the home that holds it, if one does.
	Folder string
}

// Inherited lists, in order, the prepared files that the build read, that an artifact
// glob matches or that are among the generated ones, but for those that the user
// includes and the known downloads.
func (b *Build) Inherited(generated Generated) []Inherited {
	var files []Inherited
	used := b.usedFiles()
	for _, relative := range generated.Prepared {
		used[path.Join(b.source.prefix, relative)] = true
	}
	for name, node := range b.source.root.All() {
		if node.Marks&prepared == 0 || !node.IsFile() {
			continue
		}
		relative := b.source.relative(name)
		if used[name] || b.workspace.artifacts.match(relative) && b.kept(name) {
			files = append(files, Inherited{relative, path.Join(b.source.top, name), toolchain.DependencyFolder(relative)})
		}
	}
	for _, seen := range slices.Sorted(maps.Keys(b.accessed(isRead))) {
		if name, inHome := tree.Within(b.Seen.Home, seen); inHome {
			if entry, original := b.home.Addition(name); entry != "" {
				files = append(files, Inherited{"~/" + name, original, "~/" + entry})
			}
		}
	}
	return files
}
