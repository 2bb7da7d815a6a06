package workspace

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/internal/toolchain"
	"github.com/sandrepro/sandrepro/internal/tree"
	"github.com/sandrepro/sandrepro/sandbox"
	"github.com/sandrepro/sandrepro/variations"
)

// The names of artifacts in HOME and TMPDIR begin with these. Those in a private
// folder such as /tmp are absolute.
const (
	homeName = "~"
	tmpName  = "$TMPDIR"
)

// outsideFolder is a folder of the build's own that is not its tree.
type outsideFolder struct{ name, seen, real string }

func (c *Copy) outsideFolders() []outsideFolder {
	folders := []outsideFolder{{homeName, c.Seen.Home, c.Real.Home}, {tmpName, c.Seen.Tmp, c.Real.Tmp}}
	for _, folder := range sandbox.PrivateFolders() {
		folders = append(folders, outsideFolder{folder, folder, c.private() + folder})
	}
	return folders
}

// outsideNames pairs the caller's folders, which its shell may have put in a glob, with the names of a build's own.
func outsideNames(env variations.Env) (pairs [][2]string) {
	if folder := env.Get("HOME"); path.IsAbs(folder) {
		pairs = append(pairs, [2]string{path.Clean(folder), homeName})
	}
	for _, folder := range sandbox.PrivateFolders() {
		pairs = append(pairs, [2]string{folder, folder})
	}
	return pairs
}

// private holds the build's /tmp and the like. Its name is short, since a socket's path has to be.
func (c *Copy) private() string { return c.slot + "p" }

// isPrivate tells a path in those folders from one of the host's that is shown there, for
// which the sandbox leaves an empty entry.
func (c *Copy) isPrivate(seen string) bool {
	if !isBelowAny(seen, sandbox.PrivateFolders()...) || isBelowAny(seen+"/", c.workspace.space.Dir) {
		return false
	}
	info, err := os.Lstat(c.private() + seen)
	return err == nil && info.Mode().IsRegular() && info.Size() > 0 || !tree.Exists(seen)
}

// isOutside tells whether a name or a glob begins as those of an [outsideFolder] do.
func isOutside(name string) bool {
	return isBelowAny(name+"/", homeName, tmpName) || path.IsAbs(name)
}

// locate returns an artifact's path as the build saw it, and where it is now. The tree
// may have a folder named "~" too, which then comes first.
func (c *Copy) locate(name string) (seen, actual string) {
	if isOutside(name) && !c.wrote(name) {
		for _, p := range c.outsideFolders() {
			if rest, ok := tree.Below(p.name, name); ok {
				return p.seen + rest, p.real + rest
			}
		}
	}
	return path.Join(c.Seen.Tree, name), filepath.Join(c.Real.Tree, name)
}

// Path says where an artifact is now.
func (c *Copy) Path(name string) string {
	_, actual := c.locate(name)
	return actual
}

// SeenPath returns an artifact's path in the build's trace.
func (c *Copy) SeenPath(name string) string {
	seen, _ := c.locate(name)
	return seen
}

// Name is the inverse of [Copy.SeenPath]. It fails for a path that is not the build's own.
func (c *Copy) Name(seen string) (string, bool) {
	for i, p := range c.outsideFolders() {
		// The scratch space, and so the tree, often lies in /tmp.
		if _, beside := tree.Within(c.folders()[0], seen); beside && i == 2 {
			name, err := filepath.Rel(c.Seen.Tree, seen)
			return name, err == nil
		}
		if rest, ok := tree.Below(p.seen, seen); ok {
			return p.name + rest, true
		}
	}
	return "", false
}

// writtenOutside lists the files and links that the build wrote at or below an outside name.
// With ownWork set, that name is an outside folder's, and what tools keep there is left out.
func (c *Copy) writtenOutside(name string, ownWork bool) (names []string) {
	// Whatever was there before the build is older than its copy. What cannot be listed was not left to be shipped.
	root, err := tree.Scanner{Forgive: true, Visit: func(dir string, node *tree.Node) {
		node.Children = slices.DeleteFunc(node.Children, func(child *tree.Node) bool {
			return ownWork && toolchain.IsToolsOwn(tree.Join(dir, child.Name))
		})
	}}.Scan(context.Background(), c.Path(name))
	if err != nil {
		return nil
	}
	for below, node := range root.All() {
		node.Children = slices.DeleteFunc(node.Children, func(child *tree.Node) bool { return ownWork && child.IsDir() && toolchain.IsCache(node, child) })
		if !node.IsDir() && node.Stamp.CTime >= c.ready.CTime {
			names = append(names, path.Join(name, below))
		}
	}
	return names
}

// askedOutside lists what the build wrote outside its tree, and an artifact glob names with its folder.
func (c *Copy) askedOutside() (names []string) {
	for _, p := range c.outsideFolders() {
		asked := slices.DeleteFunc(slices.Clone(c.workspace.artifacts), func(g glob) bool { return !strings.HasPrefix(string(g)+"/", p.name+"/") })
		if len(asked) > 0 {
			names = append(names, slices.DeleteFunc(c.writtenOutside(p.name, false), func(name string) bool { return !asked.match(name) })...)
		}
	}
	return names
}
