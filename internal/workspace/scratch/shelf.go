package scratch

import (
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/internal/tree"
)

// The bounds of a shelf.
const (
	shelfLife    = 24 * time.Hour
	shelfFolders = 4
	// FolderLimit is the most bytes that a folder should hold when it is kept.
	FolderLimit = 2 << 30
	labelName   = "label"
)

// Shelved is a folder that may outlast the run, and that one run has at a time.
type Shelved struct {
	// Dir is absolute and has no links in it.
	Dir string
	// Label is what the run that kept it said of it. It is nil if the folder is new.
	Label []byte
	lock  *os.File
	kept  bool
}

// Take returns the folder of a name on a shelf, and clears the shelf of those that are
// too old or too many. It is nil if another run has it, or if the shelf will not do.
func Take(shelf, name string) *Shelved {
	_ = os.MkdirAll(shelf, 0o700) // what follows tells
	shelf, err := usable(shelf)
	if err != nil || tree.IsFull(shelf, FolderLimit) {
		return nil
	}
	others, _ := filepath.Glob(filepath.Join(shelf, "*"))
	others = slices.DeleteFunc(others, func(dir string) bool { return filepath.Base(dir) == name })
	slices.SortFunc(others, func(a, b string) int { return labelled(b).Compare(labelled(a)) })
	for i, dir := range others {
		if i >= shelfFolders-1 || time.Since(labelled(dir)) > shelfLife {
			if other := lockFolder(dir); other != nil {
				_ = other.Close() // it is left for the next run
			}
		}
	}
	_ = os.Mkdir(filepath.Join(shelf, name), 0o700)
	taken := lockFolder(filepath.Join(shelf, name))
	if taken == nil {
		return nil
	}
	label := filepath.Join(taken.Dir, labelName)
	if time.Since(labelled(taken.Dir)).Abs() < shelfLife {
		taken.Label, _ = os.ReadFile(label)
	}
	// A run that is killed leaves no label, and so nothing half changed is trusted.
	if tree.Remove(label) != nil {
		_ = taken.lock.Close()
		return nil
	}
	return taken
}

func labelled(dir string) (made time.Time) {
	if info, err := os.Stat(filepath.Join(dir, labelName)); err == nil {
		made = info.ModTime()
	}
	return made
}

func lockFolder(dir string) *Shelved {
	lock, err := os.OpenFile(dir, os.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW, 0)
	if err != nil {
		return nil
	}
	// Whoever had it before may have removed it meanwhile.
	var held, named unix.Stat_t
	if unix.Flock(int(lock.Fd()), unix.LOCK_EX|unix.LOCK_NB) != nil || unix.Fstat(int(lock.Fd()), &held) != nil ||
		unix.Lstat(dir, &named) != nil || held.Ino != named.Ino || int(held.Uid) != os.Geteuid() {
		_ = lock.Close()
		return nil
	}
	return &Shelved{Dir: dir, lock: lock}
}

// Keep labels the folder, which then stays on the shelf for a day from when its content was made.
func (s *Shelved) Keep(label []byte, made time.Time) {
	file := filepath.Join(s.Dir, labelName)
	if os.WriteFile(file, label, 0o600) == nil && os.Chtimes(file, made, made) == nil {
		s.kept = true
	}
}

// Close leaves the folder to others if it is to be kept, and else removes it.
func (s *Shelved) Close() error {
	defer func() { _ = s.lock.Close() }()
	if s.kept {
		return nil
	}
	return tree.Remove(s.Dir)
}
