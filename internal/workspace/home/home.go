// Package home makes a build's HOME: the caller's settings, toolchains and
// downloads are in their usual places, as links, binds or copies, and every compiler cache is empty.
package home

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/internal/toolchain"
	"github.com/sandrepro/sandrepro/internal/tree"
	"github.com/sandrepro/sandrepro/variations"
)

// Home is where the contents of builds' homes come from.
type Home struct {
	// roots maps folders of a home to where they really are. "." is the home itself.
	roots map[string]string
	// rewritten holds the configuration files that had a [setting] taken out.
	rewritten map[string][]byte
	stores    []store
	// switches are added to each build's environment.
	switches []string
	online   bool
	uses     func(file string) bool
	// modules holds the folders of the Go modules that the source requires.
	modules map[string]bool
	// parent is the Home that a prepared one was created from.
	parent *Home
}

// Survey finds the caller's home, and the parts of it that env or a configuration
// file has moved. online tells whether commands may download, and uses whether the
// source has a file of some name.
func Survey(env variations.Env, online bool, uses func(file string) bool) *Home {
	h := &Home{
		roots: map[string]string{}, rewritten: map[string][]byte{}, modules: map[string]bool{}, stores: stores(),
		switches: cacheSwitches(env, online), online: online, uses: uses,
	}
	h.move(".", env.Get("HOME"))
	moved := movers()
	for _, name := range slices.Sorted(maps.Keys(moved)) {
		h.move(moved[name], env.Get(name))
	}
	for _, setting := range settings() {
		h.takeOut(setting)
	}
	return h
}

// move notes where a folder of the home is, unless that is known already.
func (h *Home) move(folder, to string) {
	if folder == "go" {
		// Modules and programs go to the first entry of GOPATH.
		to, _, _ = strings.Cut(to, ":")
	}
	if filepath.IsAbs(to) && h.roots[folder] == "" {
		h.roots[folder] = filepath.Clean(to)
	}
}

// locate says where a path of the home really is, or "" if there is no home.
func (h *Home) locate(path string) string {
	for folder := path; ; folder = filepath.Dir(folder) {
		if root := h.roots[folder]; root != "" {
			rest, _ := tree.Within(folder, path)
			return filepath.Join(root, rest)
		}
		if folder == "." {
			return ""
		}
	}
}

// Roots lists the folders into which a created home has links.
func (h *Home) Roots() []string { return slices.Sorted(maps.Values(h.roots)) }

// Originals lists the settings, toolchains and downloads that homes are made from, whether or not they exist.
func (h *Home) Originals() (paths []string) {
	for _, s := range h.stores {
		paths = append(paths, h.locate(s.path))
	}
	return paths
}

// Inherit returns a Home that takes its contents from dir, which h created and a
// command then added to. All but compiled results is passed on. compiled tells
// whether the command ran a compiler.
func (h *Home) Inherit(dir string, online, compiled bool) *Home {
	next := &Home{roots: map[string]string{".": dir}, modules: map[string]bool{}, stores: stores(), online: online, uses: h.uses, switches: h.switches, parent: h}
	known := toolchain.HomeCaches(compiled)
	for _, store := range next.stores {
		known = append(known, store.path)
	}
	for _, path := range additions(dir, ".", known) {
		next.stores = append(next.stores, store{path: path, added: true})
	}
	return next
}

// Addition returns the entry that a prepared home has beside the known stores and that
// holds the file at a path, and where that file really is. They are empty if there is none.
func (h *Home) Addition(path string) (entry, original string) {
	for _, s := range h.stores {
		for _, folder := range []string{s.path, s.original(0)} {
			if rest, inside := tree.Within(folder, path); inside && s.added {
				if original = h.locate(filepath.Join(s.path, rest)); tree.Reachable(original) {
					return s.path, original
				}
			}
		}
	}
	return "", ""
}

// additions lists what a folder of the home holds beside the known paths.
func additions(home, folder string, known []string) []string {
	var found []string
	entries, _ := os.ReadDir(filepath.Join(home, folder))
	for _, entry := range entries {
		path := tree.Join(folder, entry.Name())
		switch {
		case slices.Contains(known, path):
		case slices.ContainsFunc(known, func(k string) bool { return strings.HasPrefix(k, path+"/") }):
			found = append(found, additions(home, path, known)...)
		default:
			found = append(found, path)
		}
	}
	return found
}
