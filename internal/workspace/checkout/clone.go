package checkout

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/sandrepro/sandrepro/internal/tree"
)

// settings are added to a clone's configuration. A copy's inodes, owners and ctimes
// are new, so git must judge by size and mtime, which [redate] keeps true. Nothing
// may start a daemon or repack the borrowed objects.
const settings = `
[core]
	checkStat = minimal
	trustctime = false
	fsmonitor =
	untrackedCache = false
[gc]
	auto = 0
[maintenance]
	auto = false
`

// The parts of a git folder that a clone needs. The rest is history, hooks, or
// other work trees.
func worktreeParts() []string { return []string{"HEAD", "info", "reftable", "sharedindex.*"} }
func commonParts() []string   { return []string{"HEAD", "info", "reftable", "refs", "shallow"} }

// Dates tells how a copy's mtimes follow from the work tree's.
type Dates struct {
	// File returns a file's mtime in the work tree and in the copy, if it was copied.
	File func(path string) (was, is time.Time, ok bool)
	// Index is the time for the copy's index. Git trusts only mtimes before it.
	Index time.Time
}

// IndexTime is when the index was written, or zero if there is none.
func (r *Repository) IndexTime() time.Time {
	info, err := os.Stat(filepath.Join(r.gitDir, "index"))
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

// Clone makes top/.git for a copy of the work tree. It borrows the objects, so its
// cost does not grow with history, and the original is only ever read.
func (r *Repository) Clone(ctx context.Context, top string, dates Dates) error {
	gitDir, common := r.cloneDirs(top)
	files := map[string]string{filepath.Join(gitDir, "logs/HEAD"): ""}
	parts := worktreeParts()
	linked := r.common != r.gitDir
	if linked {
		files[filepath.Join(gitDir, "commondir")] = "common\n"
	} else {
		parts = append(parts, commonParts()...)
	}
	if err := copyParts(ctx, r.gitDir, gitDir, parts); err != nil {
		return err
	}
	if linked {
		if err := copyParts(ctx, r.common, common, commonParts()); err != nil {
			return err
		}
	}
	files[filepath.Join(common, "objects/info/alternates")] = filepath.Join(r.common, "objects") + "\n"
	for from, to := range map[string]string{
		filepath.Join(r.common, "config"):          filepath.Join(common, "config"),
		filepath.Join(r.gitDir, "config.worktree"): filepath.Join(gitDir, "config.worktree"),
	} {
		if config, err := os.ReadFile(from); err == nil {
			files[to] = configure(string(config))
		}
	}
	if packed, err := os.ReadFile(filepath.Join(r.common, "packed-refs")); err == nil {
		files[filepath.Join(common, "packed-refs")] = string(packed)
	}
	for path, text := range files {
		if err := tree.WriteFile(path, []byte(text)); err != nil {
			return err
		}
	}
	return r.cloneIndex(filepath.Join(gitDir, "index"), files[filepath.Join(common, "config")], dates)
}

// cloneDirs returns a clone's git folder, and the part of it that linked work trees share.
func (r *Repository) cloneDirs(top string) (gitDir, common string) {
	if gitDir = filepath.Join(top, ".git"); r.common != r.gitDir {
		return gitDir, filepath.Join(gitDir, "common")
	}
	return gitDir, gitDir
}

func configure(config string) string {
	// A submodule names its work tree, which must now be the copy. The last value wins.
	if hasKey(config, "worktree", "") {
		config += "\n[core]\n\tworktree = ..\n"
	}
	return config + settings
}

// hasKey tells whether a line of a git configuration sets a key to a value that begins so.
func hasKey(config, key, value string) bool {
	for line := range strings.Lines(config) {
		if strings.HasPrefix(strings.ToLower(strings.Join(strings.Fields(line), "")), key+"="+value) {
			return true
		}
	}
	return false
}

func copyParts(ctx context.Context, from, to string, parts []string) error {
	from, err := filepath.EvalSymlinks(from)
	if err != nil {
		return err
	}
	root, err := tree.Scanner{Visit: func(path string, dir *tree.Node) {
		dir.Children = slices.DeleteFunc(dir.Children, func(child *tree.Node) bool {
			wanted := path != "." || slices.ContainsFunc(parts, func(part string) bool {
				matched, _ := filepath.Match(part, child.Name)
				return matched
			})
			return !wanted || strings.HasSuffix(child.Name, ".lock")
		})
	}}.Scan(ctx, from)
	if err == nil {
		_, err = tree.Copier{}.Copy(ctx, root, from, to)
	}
	return err
}

func (r *Repository) cloneIndex(to, config string, dates Dates) error {
	index, err := os.ReadFile(filepath.Join(r.gitDir, "index"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	if err := os.WriteFile(to, redate(index, hasKey(config, "objectformat", "sha256"), dates.File), 0o644); err != nil {
		return err
	}
	return os.Chtimes(to, dates.Index, dates.Index)
}

// ObjectDirs lists the folders that a clone borrows from.
func (r *Repository) ObjectDirs() []string {
	// Git follows alternates no further than this.
	const maxDirs = 64
	dirs := []string{filepath.Join(r.common, "objects")}
	for i := 0; i < len(dirs) && i < maxDirs; i++ {
		text, _ := os.ReadFile(filepath.Join(dirs[i], "info/alternates"))
		for line := range strings.Lines(string(text)) {
			if dir := tree.From(dirs[i], strings.TrimRight(line, "\n")); tree.Reachable(dir) && !slices.Contains(dirs, dir) {
				dirs = append(dirs, dir)
			}
		}
	}
	return dirs
}
