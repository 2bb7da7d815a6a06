package sandbox

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/sandrepro/sandrepro/internal/tree"
	"github.com/sandrepro/sandrepro/sandbox/internal/strict"
)

// fileSet holds the content of faked files, by path.
type fileSet map[string]string

// replace sets a file's content from the host's, if the host has that file.
func (f fileSet) replace(path string, edit func(host string) string) {
	if host, err := strict.ReadFile(path); err == nil {
		if content := edit(string(host)); content != string(host) {
			f[path] = content
		}
	}
}

func (f fileSet) set(path, content string) { f.replace(path, func(string) string { return content }) }

// roots lists what is to be shown in the host's place. The CPU folder goes whole.
func (f fileSet) roots() []string {
	roots := map[string]bool{}
	for path := range f {
		if _, ok := tree.Below(cpuFolder, path); ok {
			path = cpuFolder
		}
		roots[path] = true
	}
	return slices.Sorted(maps.Keys(roots))
}

// write puts the files into dir, and returns the path there of each root.
func (f fileSet) write(dir string) ([]string, error) {
	var written []string
	for i, root := range f.roots() {
		written = append(written, filepath.Join(dir, strconv.Itoa(i)))
		for path, content := range f {
			rest, ok := tree.Below(root, path)
			if !ok {
				continue
			}
			name := written[i] + rest
			if err := cmp.Or(os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, []byte(content), 0o444)); err != nil {
				return nil, err
			}
		}
	}
	return written, nil
}
