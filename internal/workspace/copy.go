package workspace

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/sandrepro/sandrepro/internal/tree"
	"github.com/sandrepro/sandrepro/internal/workspace/checkout"
)

// look gives a fresh file the mode and time that a checkout would. Any other keeps
// its own, as it would coming out of a release tarball.
func (b *Build) look(node *tree.Node) tree.Look {
	if node.Marks&fresh == 0 {
		return tree.Look{Perm: node.Mode, ATime: b.layout.Clock, MTime: node.MTime}
	}
	perm := uint32(0o666)
	if node.IsDir() || node.IsExecutable() {
		perm = 0o777
	}
	mtime := b.source.timeline().move(node.MTime, b.layout.Clock)
	return tree.Look{Perm: perm &^ uint32(b.layout.Umask), ATime: b.layout.Clock, MTime: mtime, Unshared: true}
}

// copySource makes the build's tree.
func (b *Build) copySource(ctx context.Context) error {
	s, top := b.source, b.top()
	if err := os.MkdirAll(filepath.Dir(top), 0o755); err != nil {
		return err
	}
	var mutex sync.Mutex
	copier := tree.Copier{Look: b.look, Retarget: func(link, target string) string {
		target, outside := retarget(s.top, link, target)
		if outside {
			mutex.Lock()
			defer mutex.Unlock()
			b.linkedTo = append(b.linkedTo, target)
		}
		return target
	}}
	var err error
	b.copied, err = copier.Copy(ctx, s.root, s.top, top)
	if err != nil {
		return explainUnreadable(err)
	}
	for dir, repository := range s.repositories {
		if node := s.root.Find(dir); node.IsDir() {
			mtime := b.look(node).MTime
			err := repository.Clone(ctx, filepath.Join(top, dir), b.dates(node, repository))
			if err = errors.Join(err, os.Chtimes(filepath.Join(top, dir), b.layout.Clock, mtime)); err != nil {
				return explainUnreadable(err)
			}
		}
	}
	return tree.AwaitTick(b.slot)
}

// dates keeps the index among the files where it was, so that a file which git would
// have hashed for being as new as the index is hashed in the copy too.
func (b *Build) dates(workTree *tree.Node, repository *checkout.Repository) checkout.Dates {
	index := b.source.timeline().move(repository.IndexTime(), b.layout.Clock)
	return checkout.Dates{Index: index, File: func(name string) (was, is time.Time, ok bool) {
		if node := workTree.Find(name); node != nil {
			return node.MTime, b.look(node).MTime, true
		}
		return was, is, false
	}}
}
