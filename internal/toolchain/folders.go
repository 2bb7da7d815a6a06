package toolchain

import (
	"path"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/sandbox/spec"
)

// DependencyFolder returns the outermost folder around a relative path that holds
// installed packages, test data or history, and so nothing that the project builds.
// It is empty if there is none.
func DependencyFolder(name string) string {
	folders := strings.Split(path.Dir(name), "/")
	i := slices.IndexFunc(folders, func(folder string) bool {
		return slices.Contains([]string{
			"node_modules", "vendor", "site-packages", ".venv", "venv", ".yarn", ".cargo", ".m2", ".git", "testdata",
		}, folder)
	})
	return path.Join(folders[:i+1]...)
}

// IsDependency tells whether a relative path lies in a [DependencyFolder].
func IsDependency(name string) bool { return DependencyFolder(name) != "" }

// IsToolsOwn tells whether a path in a home or a temporary folder is where tools keep their
// caches, downloads or unfinished work. The folders into which they install programs are not.
func IsToolsOwn(name string) bool {
	parent, base := path.Dir(name), path.Base(name)
	switch {
	case name == ".cargo" || name == ".local":
		return false
	case parent == ".cargo" || parent == ".local":
		return base != "bin"
	}
	return base[0] == '.' || strings.HasSuffix(base, "cache") || name == "go/pkg" || IsDependency(base+"/-") ||
		base == "BUILD" || base == "BUILDROOT" // rpmbuild's
}

// TemporaryFolders lists those of the sandbox's private folders that are meant for files, and not for shared memory.
func TemporaryFolders() []string {
	return slices.DeleteFunc(spec.PrivateFolders(), func(folder string) bool { return strings.HasPrefix(folder, "/dev/") })
}
