package fix

import (
	"context"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// sourceTime dates a source by its last commit, its Debian changelog, or else by its newest file.
func sourceTime(ctx context.Context, folder string) int64 {
	// Plumbing, unlike git log, starts no program that the repository's settings name.
	git := exec.CommandContext(ctx, "git", "-C", folder, "rev-list", "-1", "--timestamp", "HEAD")
	if out, err := git.Output(); err == nil {
		seconds, _, _ := strings.Cut(string(out), " ")
		if n, err := strconv.ParseInt(seconds, 10, 64); err == nil {
			return n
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

func hasEpoch(env []string) bool {
	if env == nil {
		env = os.Environ()
	}
	return slices.ContainsFunc(env, func(entry string) bool {
		value, ok := strings.CutPrefix(entry, "SOURCE_DATE_EPOCH=")
		return ok && value != ""
	})
}
