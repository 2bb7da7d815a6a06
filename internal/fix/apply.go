package fix

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/sandrepro/sandrepro/internal/rules/edit"
)

// Apply writes the patch into a source folder. It changes nothing if a file is no longer as it
// was when the patch was proven, or if one of them cannot be written.
func (r *Result) Apply(folder string) error {
	now := edit.NewTree(folder)
	for _, f := range r.files {
		_, err := os.Lstat(filepath.Join(folder, f.Path))
		if found := now.Open(f.Path); found == nil && (f.Mode != 0 || !errors.Is(err, fs.ErrNotExist)) || found != nil && found.Text != f.Original {
			return fmt.Errorf("%s has changed since the patch was made, so nothing was applied: run fix again", f.Path)
		}
	}
	var drafts []string
	defer func() {
		for _, draft := range drafts {
			_ = os.Remove(draft) // It is gone unless something failed, which is told already.
		}
	}()
	for _, f := range r.files {
		draft, err := writeBeside(filepath.Join(folder, f.Path), f)
		if drafts = append(drafts, draft); err != nil {
			return fmt.Errorf("cannot write %s, so nothing was applied: %w", f.Path, err)
		}
	}
	for i, f := range r.files {
		if err := os.Rename(drafts[i], filepath.Join(folder, f.Path)); err != nil {
			return fmt.Errorf("the patch was applied only up to %s: %w", f.Path, err)
		}
	}
	return nil
}

// writeBeside writes a file's new text next to it, with its mode and owner.
func writeBeside(path string, f *edit.File) (string, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return "", err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), ".sandrepro")
	if err != nil {
		return "", err
	}
	if info, err := os.Stat(path); err == nil {
		if stat, ok := info.Sys().(*syscall.Stat_t); ok {
			_ = draft.Chown(int(stat.Uid), int(stat.Gid)) // Only root can, and only root needs to.
		}
	}
	_, err = draft.WriteString(f.Text)
	return draft.Name(), errors.Join(err, draft.Chmod(cmp.Or(f.Mode, 0o644)), draft.Close())
}
