package toolchain

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// Installed is an installed Debian package. It is zero where dpkg knows of none.
type Installed struct{ Name, Version string }

// Owner is [Owners] for one file.
func Owner(root, path string) (pkg, version string) {
	owner := Owners(root, []string{path})[0]
	return owner.Name, owner.Version
}

// Owners returns the package that holds each file of the system at root, or of this one if root is empty.
func Owners(root string, paths []string) []Installed {
	admin := filepath.Join("/", root, "var/lib/dpkg")
	names := listedIn(admin, root, paths)
	owners := make([]Installed, len(paths))
	known := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == "" })
	if len(known) == 0 {
		return owners
	}
	query := append([]string{"--admindir", admin, "--show", "--showformat=${Package} ${Version}\n", "--"}, known...)
	output, _ := exec.Command("dpkg-query", query...).Output() // Without it, the versions stay unknown.
	for i, name := range names {
		owners[i].Name, _, _ = strings.Cut(name, ":")
		for line := range strings.Lines(string(output)) {
			if version, ok := strings.CutPrefix(line, owners[i].Name+" "); ok {
				owners[i].Version = strings.TrimSpace(version)
			}
		}
	}
	return owners
}

// listedIn reads dpkg's lists of files itself, in a tenth of the time that "dpkg-query --search" takes.
func listedIn(admin, root string, paths []string) []string {
	// With a merged /usr, dpkg may know a file by either name.
	wanted := map[string][]int{}
	for i, path := range paths {
		if resolved, err := filepath.EvalSymlinks(path); err == nil && root == "" {
			path = resolved
		}
		short := strings.TrimPrefix(path, "/usr")
		wanted[short] = append(wanted[short], i)
	}
	names := make([]string, len(paths))
	lists, _ := os.ReadDir(filepath.Join(admin, "info"))
	for _, list := range lists {
		name, isList := strings.CutSuffix(list.Name(), ".list")
		if !isList || len(wanted) == 0 {
			continue
		}
		text, _ := os.ReadFile(filepath.Join(admin, "info", list.Name()))
		for line := range bytes.Lines(text) {
			short := bytes.TrimPrefix(bytes.TrimSuffix(line, []byte("\n")), []byte("/usr"))
			for _, i := range wanted[string(short)] {
				names[i] = name
				delete(wanted, string(short))
			}
		}
	}
	return names
}
