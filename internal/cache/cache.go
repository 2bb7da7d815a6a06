// Package cache finds the folder for what is kept from one run to the next.
package cache

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/sandrepro/sandrepro/internal/toolchain"
)

// Folder returns a folder that outlasts the check and is the caller's own.
// It does not lie in the folder avoid.
func Folder(avoid string) (folder string, err error) {
	name := fmt.Sprintf("sandrepro.cache-%d", os.Getuid())
	candidates := []string{filepath.Join(os.TempDir(), name)}
	for _, parent := range toolchain.TemporaryFolders() {
		candidates = append(candidates, filepath.Join(parent, name))
	}
	if cache, err := os.UserCacheDir(); err == nil {
		// A service user's home often does not exist, and is not ours to make.
		if _, err := os.Stat(filepath.Dir(cache)); err == nil {
			candidates = slices.Insert(candidates, 0, filepath.Join(cache, "sandrepro"))
		}
	}
	for _, folder = range candidates {
		// CI jobs often put caches in the checkout.
		if avoid != "" && liesIn(folder, avoid) {
			err = fmt.Errorf("%s lies in the source", folder)
			continue
		}
		if err = os.MkdirAll(folder, 0o700); err != nil {
			continue
		}
		var stat syscall.Stat_t
		if syscall.Lstat(folder, &stat) == nil && int(stat.Uid) == os.Getuid() && syscall.Access(folder, 0o2) == nil {
			return filepath.Abs(folder)
		}
		err = fmt.Errorf("%s is not yours to write", folder)
	}
	return "", err
}

// liesIn tells whether a path, which need not exist, is below a folder by any way.
func liesIn(path, folder string) bool {
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		if resolved, err := filepath.EvalSymlinks(path); err == nil {
			resolved, _ = filepath.Abs(resolved)
			return strings.HasPrefix(resolved+"/", folder+"/")
		}
	}
	return false
}
