// Package checkout lists the files that a fresh clone of a git work tree would
// have, and gives a copy of them a repository of its own.
package checkout

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/internal/tree"
)

// Repository is a work tree with its git folder.
type Repository struct {
	// Top is the work tree's root.
	Top string
	// gitDir holds HEAD and the index. common holds the rest, and differs from
	// gitDir only in a linked work tree.
	gitDir, common string
	// env is the environment in which git runs.
	env []string
}

// Find returns the work tree that holds the absolute path dir, or nil. Git itself
// is not asked, since it refuses a repository that another user owns.
func Find(dir string, env []string) *Repository {
	for {
		if repository := At(dir, env); repository != nil || dir == "/" {
			return repository
		}
		dir = filepath.Dir(dir)
	}
}

// At returns the work tree whose root is top, or nil.
func At(top string, env []string) *Repository {
	gitDir := filepath.Join(top, ".git")
	if target, ok := readPointer(gitDir, "gitdir: "); ok {
		gitDir = target
	}
	common, linked := readPointer(filepath.Join(gitDir, "commondir"), "")
	if !linked {
		common = gitDir
	}
	if !tree.Reachable(filepath.Join(gitDir, "HEAD")) || !tree.Reachable(filepath.Join(common, "objects")) {
		return nil
	}
	return &Repository{Top: top, gitDir: gitDir, common: common, env: env}
}

// readPointer reads a file that holds a path, which may be relative to the file's folder.
func readPointer(file, prefix string) (string, bool) {
	text, err := os.ReadFile(file)
	target, ok := strings.CutPrefix(strings.TrimRight(string(text), "\r\n"), prefix)
	return tree.From(filepath.Dir(file), target), ok && err == nil
}

// Locates tells whether an environment entry points git at a repository, as those
// in a hook do. With one, a build's git would work on the source and not its copy.
func Locates(entry string) bool {
	name, _, _ := strings.Cut(entry, "=")
	return slices.Contains([]string{
		"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_PREFIX",
	}, name)
}

// Files is what a clone with the user's edits holds.
type Files struct {
	// Tracked has each path that is not ignored, and tells whether git tracks it.
	Tracked map[string]bool
	// Nested lists the submodules, and other repositories inside the work tree.
	Nested []string
}

// Files lists the work tree, without going into nested repositories.
func (r *Repository) Files(ctx context.Context) (Files, error) {
	output, err := r.listFiles(ctx, "-t", "--stage", "--others", "--exclude-standard")
	return parseFiles(output), err
}

// Tracks tells whether any file below a folder of the work tree is tracked.
func (r *Repository) Tracks(ctx context.Context, dir string) (bool, error) {
	output, err := r.listFiles(ctx, "--", dir)
	return output != "", err
}

// parseFiles reads records of the forms "? path" and "H mode object stage\tpath".
func parseFiles(output string) Files {
	files := Files{Tracked: make(map[string]bool, strings.Count(output, "\x00"))}
	for record := range strings.SplitSeq(output, "\x00") {
		path, untracked := strings.CutPrefix(record, "? ")
		var nested bool
		if untracked {
			path, nested = strings.CutSuffix(path, "/")
		} else {
			_, path, _ = strings.Cut(record, "\t")
			nested = strings.HasPrefix(record[min(1, len(record)):], " 160000 ")
		}
		if _, seen := files.Tracked[path]; seen || path == "" {
			continue
		}
		files.Tracked[path] = !untracked
		if nested {
			files.Nested = append(files.Nested, path)
		}
	}
	return files
}

func (r *Repository) hasSplitIndex() bool {
	shared, _ := fs.Glob(os.DirFS(r.gitDir), "sharedindex.*")
	return len(shared) > 0
}

// listFiles runs git ls-files, which writes nothing. With the monitor off it also
// runs nothing that the repository's owner chose.
func (r *Repository) listFiles(ctx context.Context, args ...string) (string, error) {
	gitDir := r.gitDir
	if r.hasSplitIndex() {
		// Git touches the shared part whenever it reads it, so it gets a copy to read.
		dir, err := os.MkdirTemp("", "index")
		if err != nil {
			return "", err
		}
		defer func() { _ = os.RemoveAll(dir) }()
		gitDir = filepath.Join(dir, "git")
		if err := copyParts(ctx, r.gitDir, gitDir, append(worktreeParts(), "index", "config.worktree")); err != nil {
			return "", err
		}
		if err := os.WriteFile(filepath.Join(gitDir, "commondir"), []byte(r.common), 0o644); err != nil {
			return "", err
		}
	}
	return r.git(ctx, gitDir, append([]string{"ls-files", "-z"}, args...)...)
}

func (r *Repository) git(ctx context.Context, gitDir string, args ...string) (string, error) {
	command := exec.CommandContext(ctx, "git", append([]string{
		"--git-dir", gitDir, "--work-tree", r.Top, "--literal-pathspecs", "--no-optional-locks", "-c", "core.fsmonitor=",
	}, args...)...)
	command.Dir, command.Env = r.Top, slices.DeleteFunc(slices.Clone(r.env), Locates)
	var stderr bytes.Buffer
	command.Stderr = &stderr
	output, err := command.Output()
	switch {
	case ctx.Err() != nil:
		return "", ctx.Err()
	case errors.Is(err, exec.ErrNotFound):
		return "", fmt.Errorf("%s is a git work tree, and only git can tell which of its files are ignored: install git", r.Top)
	case err != nil:
		return "", fmt.Errorf("git cannot list the files of %s (%w): repair the repository, or check a fresh clone\n%s", r.Top, err, bytes.TrimSpace(stderr.Bytes()))
	}
	return string(output), nil
}
