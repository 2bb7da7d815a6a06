package workspace

import (
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/internal/tree"
	"github.com/sandrepro/sandrepro/sandbox"
)

// FollowLinks adds to the names all that the build wrote behind the links among
// them: whoever names libx.so means libx.so.1 too. It fails where that is gone.
func (c *Copy) FollowLinks(names []string) ([]string, error) {
	written := c.written()
	var pending []string
	taken := map[string]bool{}
	take := func(name string) {
		if !taken[name] {
			pending, taken[name] = append(pending, name), true
		}
	}
	for _, name := range names {
		take(name)
	}
	for ; len(pending) > 0; pending = pending[1:] {
		target := c.linkTarget(pending[0])
		if target == "" {
			continue
		}
		var behind []string
		if name, own := c.Name(target); own && isOutside(name) {
			behind = c.writtenOutside(name, false)
		}
		// What is gone, or shared with the other build, would be equal whatever it held.
		if behind == nil && c.RealPath(target) == target && c.wroteBehind(target) {
			return nil, fmt.Errorf("%s is a link to %s, where the build wrote what cannot be compared\n"+
				"Make the build write that in its tree, or name what is shipped with --artifact", pending[0], target)
		}
		for _, name := range behind {
			take(name)
		}
		target = c.RealPath(target)
		// The target itself may be a link, which is followed in its turn.
		if parent, err := filepath.EvalSymlinks(filepath.Dir(target)); err == nil {
			target = filepath.Join(parent, filepath.Base(target))
		}
		if _, own := tree.Within(c.slot, target); !own {
			continue
		}
		target, _ = filepath.Rel(c.Real.Tree, target)
		if c.wrote(target) {
			take(target)
		}
		below, _ := slices.BinarySearch(written, target+"/")
		for ; below < len(written) && strings.HasPrefix(written[below], target+"/"); below++ {
			take(written[below])
		}
	}
	return slices.Sorted(maps.Keys(taken)), nil
}

// linkTarget says where a link leads, as the build saw it. It is empty for anything else.
func (c *Copy) linkTarget(name string) string {
	if node, wrote := c.made[name]; wrote && node.Type() != unix.S_IFLNK {
		return ""
	}
	target, err := os.Readlink(c.Path(name))
	if err != nil {
		return ""
	}
	// A name may lead through a linked folder, and ".." starts from the real one.
	folder := path.Dir(name)
	if resolved, err := filepath.EvalSymlinks(filepath.Join(c.Real.Tree, folder)); err == nil {
		folder, _ = filepath.Rel(c.Real.Tree, resolved)
	}
	return tree.From(c.SeenPath(folder), target)
}

// wroteBehind tells whether the build wrote at or below a path, or moved a folder around it into place.
func (c *Copy) wroteBehind(target string) bool {
	for _, process := range c.trace.Processes {
		for _, access := range process.Accesses {
			file := c.trace.Files[access.File]
			if isWrite(access) && isBelowAny(file+"/", target) || access.Kind == sandbox.Renamed && isBelowAny(target, file) {
				return true
			}
		}
	}
	return false
}

// retarget makes a link lead in the copy where it led in the source: to the copy of
// a file of the source, or to the same file outside. It tells whether that is outside.
func retarget(top, link, target string) (string, bool) {
	from := filepath.Join(top, path.Dir(link))
	if !path.IsAbs(target) && filepath.IsLocal(path.Join(path.Dir(link), target)) {
		return target, false
	}
	full := target
	if !path.IsAbs(target) {
		full = from + "/" + target
	}
	// The source itself may be reached through a link.
	dir, name := path.Split(full)
	parent, err := filepath.EvalSymlinks(dir)
	resolved, _ := filepath.EvalSymlinks(full)
	for _, candidate := range []string{path.Clean(full), filepath.Join(parent, name), resolved} {
		if _, inside := tree.Within(top, candidate); inside {
			relative, _ := filepath.Rel(from, candidate)
			return relative, false
		}
	}
	if err != nil || resolved == "" {
		return target, false
	}
	if path.IsAbs(target) {
		return target, true
	}
	return resolved, true
}
