package fix

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/sandrepro/sandrepro/internal/workspace/checkout"
)

// sourceTime dates a source by its last commit, its Debian changelog, or else by its newest file.
func sourceTime(ctx context.Context, folder string) int64 {
	folder, _ = filepath.Abs(folder)
	if repository := checkout.Find(folder, nil); repository != nil {
		if head := repository.Head(ctx); head.ID != "" {
			return head.Time.Unix()
		}
	}
	// The files that a package's patches touch are as new as its unpacking.
	if info, err := os.Stat(filepath.Join(folder, "debian/changelog")); err == nil {
		return info.ModTime().Unix()
	}
	var newest int64
	// What cannot be read is no part of a build either.
	_ = filepath.WalkDir(folder+"/", func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			if info, err := entry.Info(); err == nil && info.ModTime().Before(time.Now()) {
				newest = max(newest, info.ModTime().Unix())
			}
		}
		return nil
	})
	return newest
}
