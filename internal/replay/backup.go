package replay

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sandrepro/sandrepro/internal/tree"
	"github.com/sandrepro/sandrepro/sandbox"
)

// backup holds the build's folders as it left them.
type backup struct {
	dir string
	// copies maps each folder that was saved, as the build saw it, to its copy.
	copies map[string]string
	// broken is set once the folders could not be saved or put back.
	broken error
}

// protect saves the folders that are not yet saved. Of the home and /tmp those are only the ones
// that a step wrote in, since the rest is caches and downloads, which are large and can take a change.
func (b *Bench) protect(ctx context.Context, step Step) (err error) {
	if b.backup.dir == "" && b.backup.broken == nil {
		b.backup.copies = map[string]string{}
		b.backup.dir, b.backup.broken = os.MkdirTemp(b.Scratch, "backup")
	}
	folders := slices.Clone(b.Folders)
	for id := range b.Graph.Family(step.Process, nil) {
		for access, seen := range b.Graph.Accesses(id) {
			name, outside := tree.Within(b.Graph.Home, seen)
			if _, own := tree.Within(b.Graph.Tmp, seen); !outside && !own {
				name, outside = b.Graph.Temporary(seen)
			}
			if outside && access.Kind != sandbox.Read && access.Kind != sandbox.Listed && name[0] != '.' {
				top, _, _ := strings.Cut(name, "/")
				if _, owned := b.Graph.Owned(strings.TrimSuffix(seen, name) + top); owned {
					folders = append(folders, strings.TrimSuffix(seen, name)+top)
				}
			}
		}
	}
	for _, folder := range folders {
		if b.backup.copies[folder] == "" && b.backup.broken == nil {
			b.backup.copies[folder] = filepath.Join(b.backup.dir, strconv.Itoa(len(b.backup.copies)))
			b.backup.broken = copyAll(ctx, b.Graph.Real(folder), b.backup.copies[folder])
		}
	}
	if b.backup.broken != nil {
		return fmt.Errorf("save the build's folders for a replay: %w", b.backup.broken)
	}
	return nil
}

// copyAll copies whatever is at from, if anything.
func copyAll(ctx context.Context, from, to string) error {
	if !tree.Exists(from) {
		return nil
	}
	root, err := tree.Scanner{Forgive: true}.Scan(ctx, from)
	if err == nil {
		_, err = tree.Copier{Forgive: true}.Copy(ctx, root, from, to)
	}
	return err
}

// restore puts back what is at the touched paths, each folder before what is in it.
func (b *Bench) restore(ctx context.Context, touched map[string]bool) error {
	for _, seen := range slices.Sorted(maps.Keys(touched)) {
		for folder, saved := range b.backup.copies {
			rest, inside := tree.Below(folder, seen)
			if now, ok := b.reach(seen); ok && inside {
				b.backup.broken = errors.Join(b.backup.broken, restorePath(ctx, saved+rest, now, touched[seen]))
			}
		}
	}
	if b.backup.broken != nil {
		return fmt.Errorf("restore the build's folders after a replay: %w", b.backup.broken)
	}
	return nil
}

func restorePath(ctx context.Context, saved, now string, whole bool) error {
	was, err := os.Lstat(saved)
	is, missing := os.Lstat(now)
	switch {
	case err != nil && missing != nil:
		return nil
	case err == nil && missing == nil && was.IsDir() && is.IsDir() && !whole:
		return errors.Join(os.Chmod(now, was.Mode()), os.Chtimes(now, time.Time{}, was.ModTime()))
	}
	if err := tree.Remove(now); err != nil {
		return err
	}
	return copyAll(ctx, saved, now)
}

// Close frees the space of the backup.
func (b *Bench) Close() error {
	if b.backup.dir == "" {
		return nil
	}
	return tree.Remove(b.backup.dir)
}
