package workspace

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// glob matches clean paths relative to the source, and all below them.
type glob string

type globs []glob

// parseGlobs also takes "./out/", and a path that a shell completed in full.
func parseGlobs(flag string, patterns []string, source string) (globs, error) {
	var parsed globs
	for _, pattern := range patterns {
		clean := path.Clean(pattern)
		if path.IsAbs(clean) {
			var err error
			if clean, err = filepath.Rel(source, clean); err != nil || !filepath.IsLocal(clean) {
				return nil, fmt.Errorf("%s %q lies outside the source: give a path relative to %s", flag, pattern, source)
			}
		}
		if pattern == "" || !doublestar.ValidatePattern(clean) {
			return nil, fmt.Errorf(`%s %q is not a valid glob: close each [ and {, or put \ before it`, flag, pattern)
		}
		parsed = append(parsed, glob(clean))
	}
	return parsed, nil
}

// names tells whether the glob matches a path itself. One such as "app[1].js" is also taken as it stands.
func (g glob) names(name string) bool {
	return string(g) == name || doublestar.MatchUnvalidated(string(g), name)
}

func (g globs) name(name string) bool {
	return slices.ContainsFunc(g, func(g glob) bool { return g.names(name) })
}

func (g glob) matches(name string) bool {
	for ; name != "."; name = path.Dir(name) {
		if g.names(name) {
			return true
		}
	}
	return g == "."
}

func (g globs) match(name string) bool {
	return slices.ContainsFunc(g, func(g glob) bool { return g.matches(name) })
}

// mayMatchBelow is false for a folder in which nothing can match.
func (g globs) mayMatchBelow(dir string) bool {
	return slices.ContainsFunc(g, func(g glob) bool {
		parts := strings.Split(string(g), "/")
		for i, name := range strings.Split(dir, "/") {
			if i == len(parts)-1 && !strings.Contains(parts[i], "**") {
				return false
			}
			if strings.Contains(parts[i], "**") || strings.Contains(parts[i], "{") {
				return true
			}
			if parts[i] != name && !doublestar.MatchUnvalidated(parts[i], name) {
				return false
			}
		}
		return true
	})
}
