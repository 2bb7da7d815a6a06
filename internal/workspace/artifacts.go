package workspace

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
)

// Artifact is a file, link or empty folder that at least one build wrote.
type Artifact struct {
	// Path is relative to the source, and begins with "../" if it was written beside the tree. In
	// the build's other folders it begins with "~/", "$TMPDIR/" or one such as "/tmp/". See [Copy.Path].
	Path string
	// Bookkeeping names the build system whose own record this is. Such a file is
	// listed when it differs, and does not count. It is empty for all that counts.
	Bookkeeping string
}

// Artifacts lists, in order, what is to be compared between builds that succeeded.
// It fails if there is no honest verdict to be had: nothing was built, or a glob
// matches nothing that was written.
func (w *Workspace) Artifacts(builds ...*Copy) ([]Artifact, error) {
	// systems holds each artifact, with the build system whose record it is, if any.
	systems := map[string]string{}
	built := false
	for _, c := range builds {
		chosen, err := c.FollowLinks(w.shipped(slices.Concat(c.written(), c.products(builds), c.askedOutside())))
		if err != nil {
			return nil, err
		}
		for _, other := range builds {
			chosen = append(chosen, w.shipped(other.alteredUnlike(c))...)
		}
		records, dir := c.records(), c.inSlot(c.Real.Tree)
		for _, name := range chosen {
			if _, known := systems[name]; known {
				continue
			}
			var system string
			if w.artifacts == nil && (c.wrote(name) || !isOutside(name)) {
				system = records.System(path.Join(dir, name))
			}
			systems[name] = system
			built = built || system == "" && !c.made[name].IsDir()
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

// shipped picks the names that the artifact globs match, or all if there are none.
func (w *Workspace) shipped(names []string) []string {
	return slices.DeleteFunc(names, func(name string) bool { return w.artifacts != nil && !w.artifacts.match(name) })
}

func explainNothingBuilt(written []string) error {
	const advice = "if it found everything up to date, check a clean tree, and if it writes somewhere else, point it into the tree"
	if len(written) == 0 {
		return errors.New("nothing was built: the command wrote no file in its copy of the source\n" + advice)
	}
	return fmt.Errorf("nothing was built: the command wrote only empty folders or its own records (%s)\n%s", Some(written), advice)
}

func (c *Copy) explainNoMatch(pattern glob) error {
	var old []string
	for name, node := range c.source.root.All() {
		if name = c.source.relative(name); !node.IsDir() && pattern.matches(name) {
			old = append(old, name)
		}
	}
	if old != nil {
		return fmt.Errorf("--artifact %q matches only what was in the source already, which the build never wrote: %s\n"+
			"check a clean tree, or make the command build it afresh", pattern, Some(old))
	}
	if len(c.made) == 0 {
		return fmt.Errorf("--artifact %q matches nothing, and %w", pattern, explainNothingBuilt(nil))
	}
	// A file of the right name in another folder is most likely the one meant.
	written := slices.Concat(c.written(), c.products([]*Copy{c}))
	elsewhere := glob("**/" + path.Base(string(pattern)))
	if near := slices.DeleteFunc(slices.Clone(written), func(name string) bool { return !elsewhere.matches(name) }); len(near) > 0 {
		written = near
	}
	return fmt.Errorf("--artifact %q matches nothing: give a path relative to the source\nthe build wrote %s", pattern, Some(written))
}

// Some names the first few of a list of paths.
func Some(names []string) string {
	const shown = 5
	if len(names) <= shown {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
}
