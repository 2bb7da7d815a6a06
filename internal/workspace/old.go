package workspace

import (
	"maps"
	"path"
	"slices"

	"github.com/sandrepro/sandrepro/internal/toolchain"
	"github.com/sandrepro/sandrepro/internal/tree"
)

// OldFile is a file that every build starts with, and that is not known to be an input:
// an earlier build or the prepare command may have made it, and leaked into it.
type OldFile struct {
	// Name is relative to the source, or begins with "~/".
	Name string
	// Seen is its path in the build, and Original that of the file that it was copied from.
	Seen, Original string
	Size           int64
	Executable     bool
	// Prepared marks the work of the prepare command. Folder is then the dependency
	// folder or the entry of the home that holds it, if one does.
	Prepared bool
	Folder   string
	// Used tells that the build ran, read, moved or linked it as it was, and Reader
	// names the first program that did more than run it.
	Used   bool
	Reader string
	// Kept tells that the build neither rewrote nor removed it, and Shipped that an artifact glob matches it.
	Kept, Shipped bool
}

// OldFiles lists them in order, for a build that succeeded and whose trace holds its reads.
// A clean clone has none.
func (c *Copy) OldFiles() []OldFile {
	var files []OldFile
	for name, node := range c.source.root.All() {
		isPrepared := node.Marks&prepared != 0
		if !node.IsFile() || !isPrepared && (node.Marks&input != 0 || toolchain.IsDependency(name)) {
			continue
		}
		relative := c.source.relative(name)
		reader, used := c.uses()[name]
		files = append(files, OldFile{
			Name: relative, Size: node.Size, Executable: node.IsExecutable(),
			Seen: path.Join(c.layout.Tree, name), Original: path.Join(c.source.top, name),
			Prepared: isPrepared, Folder: toolchain.DependencyFolder(relative), Used: used, Reader: reader,
			Kept: c.kept(name), Shipped: c.workspace.artifacts.match(relative),
		})
	}
	for _, seen := range slices.Sorted(maps.Keys(c.accessed(isRead))) {
		if name, inHome := tree.Within(c.Seen.Home, seen); inHome {
			if entry, original := c.home.Addition(name); entry != "" {
				files = append(files, OldFile{Name: "~/" + name, Seen: seen, Original: original, Prepared: true, Folder: "~/" + entry, Used: true})
			}
		}
	}
	return files
}
