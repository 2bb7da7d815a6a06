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
)

// chosen lists what the build wrote and the globs match, with what is behind it.
func (b *Build) chosen(patterns globs) ([]string, error) {
	return b.FollowLinks(slices.DeleteFunc(b.Written(), func(name string) bool { return patterns != nil && !patterns.match(name) }))
}

// FollowLinks adds to the names all that the build wrote behind the links among
// them: whoever names libx.so means libx.so.1 too. It fails where that is gone.
func (b *Build) FollowLinks(names []string) ([]string, error) {
	written := b.Written()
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
		target := b.linkTarget(pending[0])
		if target == "" {
			continue
		}
		if err := b.checkLink(pending[0], target); err != nil {
			return nil, err
		}
		target = b.RealPath(target)
		// The target itself may be a link, which is followed in its turn.
		if parent, err := filepath.EvalSymlinks(filepath.Dir(target)); err == nil {
			target = filepath.Join(parent, filepath.Base(target))
		}
		if _, own := tree.Within(b.slot, target); !own {
			continue
		}
		target, _ = filepath.Rel(b.Real.Tree, target)
		if b.Wrote(target) {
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
func (b *Build) linkTarget(name string) string {
	if node, wrote := b.wrote[name]; wrote && node.Type() != unix.S_IFLNK {
		return ""
	}
	target, err := os.Readlink(filepath.Join(b.Real.Tree, name))
	if err != nil {
		return ""
	}
	if path.IsAbs(target) {
		return path.Clean(target)
	}
	// A name may lead through a linked folder, and ".." starts from the real one.
	folder := path.Dir(name)
	if resolved, err := filepath.EvalSymlinks(filepath.Join(b.Real.Tree, folder)); err == nil {
		folder, _ = filepath.Rel(b.Real.Tree, resolved)
	}
	return path.Join(b.Seen.Tree, folder, target)
}

// checkLink refuses a link to what the build wrote in its private /tmp. That is
// gone, and the link alone would be equal whatever it held.
func (b *Build) checkLink(name, target string) error {
	if !isTemporary(target) || b.RealPath(target) != target {
		return nil
	}
	for _, process := range b.trace.Processes {
		for _, access := range process.Accesses {
			if _, behind := tree.Within(target, b.trace.Files[access.File]); behind && isWrite(access) {
				return fmt.Errorf("%s is a link to %s, where the build wrote what cannot be compared\n"+
					"Make the build write that in its tree, or name what is shipped with --artifact", name, target)
			}
		}
	}
	return nil
}
