package workspace

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// glob matches clean paths relative to the source, and all below them.
type glob string

type globs []glob

// parseGlobs also takes "./out/", and a path that a shell completed in full. One in
// a folder that is the first of a pair of outside begins with the second instead.
func parseGlobs(flag string, patterns []string, source string, outside ...[2]string) (globs, error) {
	var parsed globs
	for _, pattern := range patterns {
		clean := path.Clean(pattern)
		if path.IsAbs(clean) {
			folders := append([][2]string{{source, "."}}, outside...)
			i := slices.IndexFunc(folders, func(folder [2]string) bool { return isBelowAny(clean+"/", folder[0]) })
			if i < 0 {
				return nil, fmt.Errorf("%s %q lies outside the source: give a path relative to %s", flag, pattern, source)
			}
			clean = path.Join(folders[i][1], clean[len(folders[i][0]):])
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
	for ; name != "." && name != "/"; name = path.Dir(name) {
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
