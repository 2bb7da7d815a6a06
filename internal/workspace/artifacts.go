package workspace

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/sandrepro/sandrepro/internal/tree"
	"github.com/sandrepro/sandrepro/internal/workspace/bookkeeping"
)

// Artifact is a file, link or empty folder that at least one build wrote.
type Artifact struct {
	// Path is relative to the source, so it is at Real.Tree/Path in each build, if
	// that build has it. It begins with "../" if it was written beside the tree.
	Path string
	// Bookkeeping names the build system whose own record this is. Such a file is
	// listed when it differs, and does not count. It is empty for all that counts.
	Bookkeeping string
}

// Artifacts lists, in order, what is to be compared between builds that succeeded.
// It fails if there is no honest verdict to be had: nothing was built, a glob
// matches nothing that was written, or the first build, whose trace must hold its
// reads, used compiled files that were already in the source.
func (w *Workspace) Artifacts(builds ...*Build) ([]Artifact, error) {
	if err := CheckInputs(builds...); err != nil {
		return nil, err
	}
	systems := map[string]string{}
	built := false
	for _, b := range builds {
		records := bookkeeping.In(b.slot, b.after)
		records.MerelyRan, records.Served = b.merelyRan(), b.served()
		dir := b.inSlot(b.Real.Tree)
		chosen, err := b.chosen(w.artifacts)
		if err != nil {
			return nil, err
		}
		for _, name := range chosen {
			if _, known := systems[name]; known {
				continue
			}
			if systems[name] = ""; w.artifacts == nil {
				systems[name] = records.System(path.Join(dir, name))
			}
			built = built || systems[name] == "" && !b.wrote[name].IsDir()
		}
	}
	names := slices.Sorted(maps.Keys(systems))
	for _, pattern := range w.artifacts {
		if !slices.ContainsFunc(names, pattern.matches) {
			return nil, builds[0].explainNoMatch(pattern)
		}
	}
	if !built {
		return nil, explainNothingBuilt(names)
	}
	artifacts := make([]Artifact, len(names))
	for i, name := range names {
		artifacts[i] = Artifact{name, systems[name]}
	}
	return artifacts, nil
}

func explainNothingBuilt(written []string) error {
	const advice = "if it found everything up to date, check a clean tree, and if it writes somewhere else, point it into the tree"
	if len(written) == 0 {
		return errors.New("nothing was built: the command wrote no file in its copy of the source\n" + advice)
	}
	return fmt.Errorf("nothing was built: the command wrote only empty folders or its own records (%s)\n%s", some(written), advice)
}

func (b *Build) explainNoMatch(pattern glob) error {
	var old []string
	for name, node := range b.source.root.All() {
		if name = b.source.relative(name); !node.IsDir() && pattern.matches(name) {
			old = append(old, name)
		}
	}
	if old != nil {
		return fmt.Errorf("--artifact %q matches only what was in the source already, which the build never wrote: %s\n"+
			"check a clean tree, or make the command build it afresh", pattern, some(old))
	}
	if len(b.wrote) == 0 {
		return fmt.Errorf("--artifact %q matches nothing, and %w", pattern, explainNothingBuilt(nil))
	}
	// A file of the right name in another folder is most likely the one meant.
	written := b.Written()
	elsewhere := glob("**/" + path.Base(string(pattern)))
	if near := slices.DeleteFunc(slices.Clone(written), func(name string) bool { return !elsewhere.matches(name) }); len(near) > 0 {
		written = near
	}
	return fmt.Errorf("--artifact %q matches nothing: give a path relative to the source\nthe build wrote %s", pattern, some(written))
}

// some names the first few of a list of paths.
func some(names []string) string {
	const shown = 5
	if len(names) <= shown {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
}

// merelyRan returns a test of whether Python cached a module's bytecode unasked:
// the module is the source's own, and nothing in the build calls for compiling.
func (b *Build) merelyRan() func(module string) bool {
	compiles := sync.OnceValue(func() bool {
		asks := func(text string) bool {
			return slices.ContainsFunc([]string{"compileall", "py_compile", "py-compile", "py3compile", "byte_compile"},
				func(word string) bool { return strings.Contains(text, word) })
		}
		for _, process := range b.trace.Processes {
			if asks(strings.Join(process.Args, " ")) {
				return true
			}
		}
		seen := map[string]bool{}
		return slices.ContainsFunc(b.uses(), func(u use) bool {
			script := path.Ext(u.name) == ".py" || path.Ext(u.name) == ".sh" || b.source.root.Find(u.name).IsExecutable()
			first := !seen[u.name]
			seen[u.name] = true
			return script && first && !isDependency(u.name) && asks(tree.Head(b.source.top, u.name, maxScript))
		})
	})
	top := b.inSlot(b.RealPath(b.layout.Tree))
	return func(module string) bool {
		name, inside := tree.Within(top, module)
		return inside && b.source.root.Find(name) != nil && !b.Wrote(b.source.relative(name)) && !compiles()
	}
}

// served returns a test of whether the build wrote a file elsewhere after its last
// in a folder of the slot. Bytecode and empty stamp files say nothing of that.
func (b *Build) served() func(dir string) bool {
	answers := map[string]bool{}
	return func(dir string) bool {
		if _, known := answers[dir]; !known {
			var inside, outside int64
			for name, node := range b.wrote {
				if !node.IsFile() || node.Size == 0 || path.Ext(name) == ".pyc" {
					continue
				}
				if _, within := tree.Within(dir, path.Join(b.inSlot(b.Real.Tree), name)); within {
					inside = max(inside, node.Stamp.CTime)
				} else {
					outside = max(outside, node.Stamp.CTime)
				}
			}
			answers[dir] = outside > inside
		}
		return answers[dir]
	}
}
