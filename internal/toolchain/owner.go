package toolchain

import (
	"os/exec"
	"path/filepath"
	"strings"
)

// Owner returns the Debian package that holds a file of the system at root, or of this
// one if root is empty, and its version. Both are empty where dpkg knows of none.
func Owner(root, path string) (pkg, version string) {
	query := func(args ...string) string {
		// It fails if any one of several names is unknown, and still prints the others.
		output, _ := exec.Command("dpkg-query", append([]string{"--admindir", filepath.Join("/", root, "var/lib/dpkg")}, args...)...).Output()
		return string(output)
	}
	if root == "" {
		if resolved, err := filepath.EvalSymlinks(path); err == nil {
			path = resolved
		}
	}
	// With a merged /usr, dpkg may know the file by either name.
	short := strings.TrimPrefix(path, "/usr")
	for line := range strings.Lines(query("--search", "--", "/usr"+short, short)) {
		if name, _, _ := strings.Cut(line, ": "); !strings.Contains(name, " ") {
			pkg, _, _ = strings.Cut(name, ":")
			return pkg, query("--show", "--showformat=${Version}", "--", name)
		}
	}
	return "", ""
}
