package workspace

import (
	"path"
	"strings"
)

// globSet answers as [globs.name] does, where there may be a glob for each file of a
// tree. Most of those are plain paths, which are looked up rather than tried in turn.
type globSet struct {
	// trees holds the plain paths that were followed by "/**".
	paths, trees map[string]bool
	wild         globs
}

func newGlobSet(all globs) globSet {
	set := globSet{paths: map[string]bool{}, trees: map[string]bool{}}
	for _, g := range all {
		switch plain, isTree := strings.CutSuffix(string(g), "/**"); {
		case strings.ContainsAny(plain, `*?[{\`):
			set.wild = append(set.wild, g)
		case isTree:
			set.trees[plain] = true
		default:
			set.paths[plain] = true
		}
	}
	return set
}

func (s globSet) name(name string) bool {
	for dir := name; dir != "." && dir != "/"; dir = path.Dir(dir) {
		if s.trees[dir] {
			return true
		}
	}
	return s.paths[name] || s.wild.name(name)
}
