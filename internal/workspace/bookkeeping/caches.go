package bookkeeping

import (
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/internal/tree"
)

// cacheSignature begins a CACHEDIR.TAG file.
const cacheSignature = "Signature: 8a477f597d28d172789f06886806bc55"

func goCacheSigns() []string { return []string{"README", "00", "7f", "ff"} }

// IsCache tells whether a folder holds the results of an earlier build, which its
// tool would use again without a look at the machine. parent is the folder around it.
func IsCache(parent, dir *tree.Node) bool {
	switch {
	case dir.Has("pyvenv.cfg"), dir.Name == "registry" && dir.Has("index"), dir.Name == "git" && dir.Has("db"):
		// A Python environment and cargo's home may be tagged as caches, but hold downloads.
		return false
	case dir.Name == "__pycache__",
		dir.Name == ".cache" && parent.Name == "node_modules",
		dir.Name == "target" && parent.Has("pom.xml") && (dir.Has("maven-status") || dir.Has("classes")),
		dir.Has(".fingerprint", "deps"),
		dir.Name == ".gradle" && dir.Has("buildOutputCleanup"),
		dir.Name == "build" && parent.Has(".gradle") && (parent.Has("build.gradle") || parent.Has("build.gradle.kts")),
		dir.Name == "build" && (parent.Has("setup.py") || parent.Has("pyproject.toml")) && hasSetuptoolsOutput(dir),
		dir.Name == ".zig-cache":
		return true
	case dir.Has("CMakeCache.txt", "CMakeFiles"):
		return !dir.Has("CMakeLists.txt")
	}
	return slices.ContainsFunc([][]string{
		{".rustc_info.json"}, {"meson-private", "meson-info"}, goCacheSigns(), {"CACHEDIR.TAG"},
	}, func(signs []string) bool { return dir.Has(signs...) })
}

func hasSetuptoolsOutput(dir *tree.Node) bool {
	return slices.ContainsFunc(dir.Children, func(child *tree.Node) bool {
		return strings.HasPrefix(child.Name, "bdist.linux-") || strings.HasPrefix(child.Name, "temp.linux-")
	})
}
