package scratch

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"golang.org/x/sys/unix"
)

func newSpace(t *testing.T, parent string) *Space {
	t.Helper()
	space, err := New([]string{parent}, "/nowhere")
	if err != nil {
		t.Fatal(err)
	}
	return space
}

func TestSweepTakesOnlyAbandonedSpaces(t *testing.T) {
	parent, host := t.TempDir(), t.TempDir()
	live, killed := newSpace(t, parent), newSpace(t, parent)
	own := filepath.Join(parent, "sandrepro-123")
	err := errors.Join(os.Mkdir(own, 0o700), os.MkdirAll(killed.Dir+"/a/b", 0o700), os.Chmod(killed.Dir+"/a", 0), os.Mkdir(killed.Dir+"/lent", 0o700))
	_, lent := killed.Lend(killed.Dir+"/lent", host+"/made/path")
	// The kernel closes the files of a process that is killed.
	if err := errors.Join(err, lent, killed.lock.Close()); err != nil {
		t.Fatal(err)
	}
	next := newSpace(t, parent)
	for path, gone := range map[string]bool{live.Dir: false, own: false, host: false, killed.Dir: true, host + "/made": true} {
		if missing(path) != gone {
			t.Errorf("%s: gone is %v", path, !gone)
		}
	}
	if err := errors.Join(live.Close(), next.Close()); err != nil || !missing(live.Dir) {
		t.Error("a space was left", err)
	}
}

func TestCloseLaterRemovesAllBeforeItLetsGoOfTheLock(t *testing.T) {
	space := newSpace(t, t.TempDir())
	lock, err := os.Open(filepath.Join(space.Dir, lockName))
	if err := errors.Join(err, os.MkdirAll(space.Dir+"/a/b", 0o700), os.Chmod(space.Dir+"/a", 0), space.CloseLater()); err != nil {
		t.Fatal(err)
	}
	defer lock.Close()
	if err := unix.Flock(int(lock.Fd()), unix.LOCK_EX); err != nil || !missing(space.Dir) {
		t.Error("the space was left", err)
	}
}

func TestManyAtOnce(t *testing.T) {
	parent := t.TempDir()
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			for range 25 {
				space, err := New([]string{parent}, "/nowhere")
				if err == nil {
					err = errors.Join(os.WriteFile(space.Dir+"/a", nil, 0o600), os.Remove(space.Dir+"/a"), space.Close())
				}
				if err != nil {
					t.Error(err)
				}
			}
		})
	}
	group.Wait()
	if err := os.Remove(parent); err != nil {
		t.Error(err)
	}
}

func TestNoUsableParent(t *testing.T) {
	if _, err := New([]string{t.TempDir() + "/missing", "/dev/null"}, "/"); err == nil || !strings.Contains(err.Error(), "set TMPDIR") {
		t.Errorf("got %v", err)
	}
}
