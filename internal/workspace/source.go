package workspace

import (
	"context"
	"path"
	"path/filepath"
	"sync"
	"time"

	"github.com/sandrepro/sandrepro/internal/tree"
	"github.com/sandrepro/sandrepro/internal/workspace/checkout"
)

// The marks on a source's nodes.
const (
	// fresh is a file that a new checkout would make, with its own umask and clock.
	fresh uint8 = 1 << iota
	// input is a file that is known to be no leftover: tracked, included or packaged.
	input
	// named is an input that an --include glob matches itself.
	named
	// swept is an input only because it was fetched or a folder around it was included. That does not
	// make a cache one: `--include node_modules` must not bring node_modules/.cache.
	swept
	// unwanted is a folder that is listed only for the included files that it may hold.
	unwanted
	// prepared is what the prepare command made, unless it is included or known to be a download.
	prepared
)

// source is what each build gets a copy of. Its paths are relative to top.
type source struct {
	// top is the folder that is copied: a git work tree's root, or else the user's
	// source. prefix is where the user's source lies in it.
	top, prefix string
	root        *tree.Node
	// repositories holds the work trees, by their roots.
	repositories map[string]*checkout.Repository
	// left lists what is not copied. A folder stands for all that is in it.
	left []string
	// names is the set of all file names.
	names func() map[string]bool
	// head is the commit of the work tree at top, if there is one.
	head func() checkout.Commit
	// timeline dates the fresh files.
	timeline func() timeline
}

// relative turns a path relative to top into one relative to the user's source.
func (s *source) relative(name string) string {
	if inside, ok := tree.Within(s.prefix, name); ok {
		return inside
	}
	name, _ = filepath.Rel("/top/"+s.prefix, path.Join("/top", name))
	return name
}

func (s *source) objectDirs() []string {
	var dirs []string
	for _, repository := range s.repositories {
		dirs = append(dirs, repository.ObjectDirs()...)
	}
	return dirs
}

// isLarge tells whether nobody should wait for the copies to go: removing them takes
// nearly as long as making them.
func (s *source) isLarge() bool {
	const largest = 20_000
	files := 0
	for range s.root.All() {
		files++
	}
	return files > largest
}

// index is called once the nodes are final.
func (s *source) index(ctx context.Context) {
	s.head = sync.OnceValue(func() (head checkout.Commit) {
		if repository := s.repositories["."]; repository != nil {
			head = repository.Head(context.WithoutCancel(ctx))
		}
		return head
	})
	s.names = sync.OnceValue(func() map[string]bool {
		names := map[string]bool{}
		for _, node := range s.root.All() {
			names[node.Name] = true
		}
		return names
	})
	s.timeline = sync.OnceValue(func() timeline {
		var times []time.Time
		for _, node := range s.root.All() {
			if node.Marks&fresh != 0 {
				times = append(times, node.MTime)
			}
		}
		return newTimeline(times)
	})
}
