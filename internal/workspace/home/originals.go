package home

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/internal/tree"
	"github.com/sandrepro/sandrepro/sandbox"
)

// View says how a build sees its home. A link to a store would have the same real path
// in every build, so the stores are bound into the home, and the links lead there.
type View struct {
	// Seen is the home's path. Without one, nothing is bound.
	Seen string
	// Mounts is [sandbox.Abilities.Mounts].
	Mounts bool
	// Source and Writable keep their own names, so a store around one is not bound.
	Source   string
	Writable []string
}

// original is the folder of a home where a store is bound. age is 1 for the
// caller's store behind a prepared one, and else 0.
func (s store) original(age int) string {
	return fmt.Sprintf(".originals/%d%s", age, strings.ReplaceAll("/"+s.path, "/", "+"))
}

// renamer returns what turns a path in a store's real folder into the home's own.
func (c *creation) renamer(s store) func(string) string {
	originals := map[string]string{}
	for age, h := 0, c.Home; h != nil; age, h = age+1, h.parent {
		// A program may look for its files beside its real folder, and settings may be links to there.
		if s.added && age == 0 || s.units != "" && filepath.Base(s.path) != "bin" {
			if folder, ok := c.bindable(h.locate(s.path)); ok {
				originals[folder] = s.original(age)
			}
		}
	}
	return func(target string) string {
		// What a prepared store has from the caller's is a link itself.
		if c.parent != nil {
			if next, err := os.Readlink(target); err == nil && filepath.IsAbs(next) {
				target = next
			}
		}
		for folder, path := range originals {
			if inside, ok := tree.Within(folder, target); ok {
				c.want(folder, path)
				return filepath.Join(c.Seen, path, inside)
			}
		}
		return target
	}
}

// want notes a folder that is to be bound at a path of the home.
func (c *creation) want(folder, path string) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.wanted[path] = folder
}

// maxBoundModules leaves room under a limit of 1,024 open files: each bind takes one
// while a sandbox starts. The other modules stay links to where their store is bound.
const maxBoundModules = 800

// bind makes a place for each wanted folder that may be bound, where a link may have been.
func (c *creation) bind() (binds []sandbox.Bind, err error) {
	modules := 0
	for _, path := range slices.Sorted(maps.Keys(c.wanted)) {
		if c.modules[path] {
			if modules++; modules > maxBoundModules {
				continue
			}
		}
		from, ok := c.bindable(c.wanted[path])
		if !ok {
			continue
		}
		point := filepath.Join(c.dir, path)
		err = errors.Join(err, os.RemoveAll(point), os.MkdirAll(filepath.Dir(point), 0o755))
		if c.Mounts {
			err = errors.Join(err, os.Mkdir(point, 0o755))
		} else {
			err = errors.Join(err, os.Symlink(from, point))
		}
		binds = append(binds, sandbox.Bind{From: from, To: filepath.Join(c.Seen, path), ReadOnly: true})
	}
	return binds, err
}

// bindable returns the real path of a folder, and tells whether it may be bound.
func (v View) bindable(folder string) (string, bool) {
	if v.Seen == "" || folder == "" || !tree.Reachable(folder+"/.") {
		return "", false
	}
	from, err := filepath.EvalSymlinks(folder)
	_, holdsSource := tree.Within(from, v.Source)
	return from, err == nil && !holdsSource && !slices.ContainsFunc(v.Writable, func(path string) bool {
		_, holds := tree.Within(from, path)
		_, held := tree.Within(path, from)
		return holds || held
	})
}
