package blame

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/sandrepro/sandrepro/diffing"
	"github.com/sandrepro/sandrepro/sandbox"
	"github.com/sandrepro/sandrepro/variations"
)

// Input is all that is known of a pair of builds that differ.
type Input struct {
	// Source is the tree that both builds were copied from, as it was before them.
	Source string
	// First is traced with its reads. Second needs only its writes.
	First, Second Build
	// Differences holds the artifacts that count and differ, by their paths in the trees.
	Differences *diffing.Result
	// Varied names the variations whose sides differ between the two builds.
	Varied []string
	// Canaries holds the values of those variations.
	Canaries []variations.Canary
	// Env is the first build's environment. Findings show only what was varied of it.
	Env []string
	// Rebuild may be nil. What only a rebuild could settle is then unknown.
	Rebuild Rebuilder
	// MaxRebuilds is the most builds that Rebuild is asked for in all.
	MaxRebuilds int
}

// Build is one finished build. Its tree stays until [Explain] returns.
type Build struct {
	// Tree is where its copy of the source lies now, and Dir where the build saw it.
	Tree, Dir string
	// Home and Tmp are its HOME and TMPDIR, as it saw them.
	Home, Tmp string
	Trace     *sandbox.Trace
}

// Experiment is one more build. All that it does not name is exactly as in the
// first build, down to the paths and the instant at which the clock starts.
type Experiment struct {
	// Second names the variations that are exactly as in the second build.
	Second []string
	// Purpose is a few words for the report and the progress line.
	Purpose string
}

// Outcome is the result of an [Experiment].
type Outcome struct {
	// Differences compares the first build's artifacts, as the first side, with
	// the experiment's. It is nil if the build failed.
	Differences *diffing.Result
}

// Rebuilder runs experiments, side by side where it can, and returns an outcome
// for each. A build that fails is no error. No trace is needed of them.
type Rebuilder func(context.Context, []Experiment) ([]Outcome, error)

// temporary returns a path's name within the temporary folder that it lies in.
func (b *Build) temporary(seen string) (string, bool) {
	for _, folder := range [...]string{b.Tmp, "/tmp", "/var/tmp", "/dev/shm"} {
		if name, ok := strings.CutPrefix(seen, folder+"/"); ok && folder != "" {
			_, inTree := b.relative(seen)
			return name, !inTree
		}
	}
	return "", false
}

// relative returns a path of the trace as seen from the tree, if it is in the
// tree or, like a Debian package, right beside it.
func (b *Build) relative(seen string) (string, bool) {
	if name, ok := strings.CutPrefix(seen, b.Dir+"/"); ok {
		return name, true
	}
	if seen == b.Dir {
		return ".", true
	}
	return "../" + path.Base(seen), path.Dir(seen) == path.Dir(b.Dir)
}

// entries returns the names in a folder of the trace, if it is still there.
func (b *Build) entries(seen string) (names []string) {
	if name, ok := b.relative(seen); ok {
		entries, _ := os.ReadDir(filepath.Join(b.Tree, name))
		for _, entry := range entries {
			names = append(names, entry.Name())
		}
	}
	return names
}
