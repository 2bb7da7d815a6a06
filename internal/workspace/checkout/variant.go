package checkout

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/sandrepro/sandrepro/internal/tree"
	"github.com/sandrepro/sandrepro/variations"
)

// Commit is what HEAD stands for. It is zero in a repository that has none yet.
type Commit struct {
	ID   string
	Time time.Time
	// Described tells that the source names `git describe`, and that this would print a tag, a count and a short hash.
	// A rebuilder must then have the same history, from which the hash's length follows, so that is not varied.
	Described bool
}

// Head asks git for it.
func (r *Repository) Head(ctx context.Context) (head Commit) {
	// Unlike git log, this runs no program that the repository's owner chose.
	output, _ := r.git(ctx, r.gitDir, "rev-list", "--timestamp", "--max-count=1", "HEAD", "--")
	var seconds int64
	if _, err := fmt.Sscan(output, &seconds, &head.ID); err == nil {
		head.Time = time.Unix(seconds, 0)
	}
	if name, err := r.git(ctx, r.gitDir, "describe", "--tags", "--long"); err == nil && !strings.Contains(name, "-0-g") {
		_, err = r.git(ctx, r.gitDir, "grep", "-qIiE", "git.{1,60}describe")
		head.Described = err == nil
	}
	return head
}

// Precedes tells whether a commit, given in hex, is in the history of HEAD.
func (r *Repository) Precedes(ctx context.Context, id string) bool {
	_, err := r.git(ctx, r.gitDir, "merge-base", "--is-ancestor", id, "HEAD")
	return err == nil
}

// HeadFile is the file that names the branch.
func (r *Repository) HeadFile() string { return filepath.Join(r.gitDir, "HEAD") }

// Vary turns the clone at top, which is one variant, into another. It changes the repository's own
// files and not the environment, so that libraries see it as git does, and other repositories do not.
func (r *Repository) Vary(top string, from, to variations.Clone, head Commit, dates Dates) error {
	gitDir, common := r.cloneDirs(top)
	original, _ := os.ReadFile(filepath.Join(r.common, "config"))
	config := configure(applyClone(to, string(original), !head.Described))
	err := replace(filepath.Join(common, "config"), []byte(config))
	// A reftable holds HEAD too, in a format of its own.
	if !tree.Exists(filepath.Join(common, "reftable")) {
		branch, failed := os.ReadFile(r.HeadFile())
		if from.Branch != "" {
			failed = errors.Join(failed, tree.Remove(filepath.Join(common, "refs/heads", from.Branch)))
		}
		if to.Branch != "" && head.ID != "" {
			branch = []byte("ref: refs/heads/" + to.Branch + "\n")
			failed = errors.Join(failed, tree.WriteFile(filepath.Join(common, "refs/heads", to.Branch), []byte(head.ID+"\n")))
		}
		err = errors.Join(err, failed, replace(filepath.Join(gitDir, "HEAD"), branch))
	}
	return errors.Join(err, r.cloneIndex(filepath.Join(gitDir, "index"), config, dates))
}

// replace writes through no link that a build may have left at the path.
func replace(path string, data []byte) error {
	return errors.Join(tree.Remove(path), tree.WriteFile(path, data))
}

// applyClone takes the old values out of a configuration: `git config` refuses to set a key that stands twice.
func applyClone(v variations.Clone, config string, abbreviates bool) string {
	if v == (variations.Clone{}) {
		return config
	}
	var out strings.Builder
	var section string
	hasRemote := false
	for line := range strings.Lines(config) {
		key, value, _ := strings.Cut(strings.TrimSpace(line), "=")
		if key = strings.ToLower(strings.TrimSpace(key)); strings.HasPrefix(key, "[") {
			section, _, _ = strings.Cut(strings.Trim(key, "[]"), " ")
		}
		if key = section + "." + key; key == "remote.url" {
			// Builds take the project's name from there.
			address := strings.TrimRight(value, `/"`)
			line, hasRemote = "\turl = "+v.Mirror+strings.Trim(address[strings.LastIndexAny(address, "/:")+1:], ` "`)+"\n", true
		}
		if key != "user.name" && key != "user.email" && (key != "core.abbrev" || !abbreviates) {
			out.WriteString(line)
		}
	}
	fmt.Fprintf(&out, "\n[user]\n\tname = %s\n\temail = %s\n", v.User, v.Email)
	if abbreviates {
		fmt.Fprintf(&out, "[core]\n\tabbrev = %d\n", v.Abbrev)
	}
	if !hasRemote {
		fmt.Fprintf(&out, "[remote \"origin\"]\n\turl = %ssource.git\n", v.Mirror)
	}
	return out.String()
}
