package home

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/internal/tree"
)

// A link to a download has the same real path in every build, and find(1) does not
// follow it. So a store up to this size is copied, if its tool uses it in place.
const (
	maxCopiedFiles = 5000
	maxCopiedBytes = 256 << 20
)

// Go's modules are unpacked, and only those that the source names are copied.
const (
	maxModuleFiles = 50_000
	maxModuleBytes = 1 << 30
)

func isSmall(dir string) bool { return fit(maxCopiedFiles, maxCopiedBytes, dir) }

// fit tells whether folders are within the limits together, and hold no link themselves.
func fit(files, bytes int64, dirs ...string) bool {
	small := true
	for i := 0; small && i < len(dirs); i++ {
		_ = filepath.WalkDir(dirs[i]+"/", func(_ string, entry fs.DirEntry, err error) error {
			if err != nil {
				return nil //nolint:nilerr // What cannot be read is not copied either.
			}
			if info, err := entry.Info(); err == nil {
				files, bytes = files-1, bytes-info.Size()
			}
			if small = files >= 0 && bytes >= 0 && entry.Type() != fs.ModeSymlink; !small {
				return fs.SkipAll
			}
			return nil
		})
	}
	return small
}

// LinkedStores lists the stores that are used in place and are too large to be copied.
func (h *Home) LinkedStores() []string {
	var paths []string
	if h.linksModules {
		paths = append(paths, "~/"+goModules)
	}
	for _, s := range h.stores {
		if from := h.locate(s.path); s.inPlace && h.needs(s) && tree.Reachable(from) && !isSmall(from) {
			paths = append(paths, "~/"+s.path)
		}
	}
	return paths
}

// Modules lists the folders of a home that hold the modules named in a go.mod or go.sum.
func Modules(text string) []string {
	// The cache spells a capital as "!" and the small letter.
	escaped := strings.ToLower(regexp.MustCompile(`[A-Z]`).ReplaceAllString(text, "!$0"))
	var folders []string
	for _, match := range regexp.MustCompile(`(?m)([^\s"]+)"? (v[0-9][^\s/]*)(?:\s|$)`).FindAllStringSubmatch(escaped, -1) {
		if folder := match[1] + "@" + match[2]; filepath.IsLocal(folder) {
			folders = append(folders, filepath.Join(goModules, folder))
		}
	}
	return folders
}

// WithModules returns a Home that has copies of the modules in these folders, unless they are too large.
func (h *Home) WithModules(folders []string) *Home {
	var dirs []string
	for _, folder := range slices.Compact(slices.Sorted(slices.Values(folders))) {
		if dir := h.locate(folder); dir != "" {
			dirs = append(dirs, dir)
		}
	}
	if fit(maxModuleFiles, maxModuleBytes, dirs...) {
		return h.WithCopies(folders)
	}
	next := *h
	next.linksModules = true
	return &next
}

// Origins maps the real folders behind the downloads that the source uses to their paths in a home.
func (h *Home) Origins() map[string]string {
	origins := map[string]string{}
	for from := h; from != nil; from = from.parent {
		for _, s := range from.stores {
			if s.users == nil || !h.needs(s) || !tree.Reachable(from.locate(s.path)) {
				continue
			}
			if origin, err := filepath.EvalSymlinks(from.locate(s.path)); err == nil {
				origins[origin] = s.path
			}
		}
	}
	return origins
}

// LinkOnTheWay returns the first link on a path in the home at dir, if it has one.
// The path may run on into other text, as it does among a program's strings.
func LinkOnTheWay(dir, path string) string {
	way := "."
	for name := range strings.SplitSeq(path, "/") {
		for ; name != "" && name != ".."; name = name[:len(name)-1] {
			if _, err := os.Lstat(filepath.Join(dir, way, name)); err == nil {
				break
			}
		}
		if name == "" || name == ".." {
			return ""
		}
		if way = tree.Join(way, name); isLink(filepath.Join(dir, way)) {
			return way
		}
	}
	return ""
}

func isLink(path string) bool {
	_, err := os.Readlink(path)
	return err == nil
}

// WithCopies returns a Home that has copies in place of the links at these paths.
func (h *Home) WithCopies(paths []string) *Home {
	next := *h
	next.copies = slices.Compact(slices.Sorted(slices.Values(slices.Concat(h.copies, paths))))
	return &next
}

// replaceLink puts a copy in place of a link that the home at dir has at a path. One
// further up would lead out of the home, where nothing may be changed.
func replaceLink(ctx context.Context, dir, path string) error {
	link := filepath.Join(dir, path)
	if LinkOnTheWay(dir, path) != path || !tree.Reachable(link) {
		return nil
	}
	from, err := filepath.EvalSymlinks(link)
	if err == nil {
		err = os.Remove(link)
	}
	if err != nil {
		return err
	}
	return copyStore(ctx, from, link, nil)
}
