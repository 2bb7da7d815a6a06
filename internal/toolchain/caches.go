package toolchain

import (
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/internal/tree"
)

// GoCacheSigns lists the entries by which Go's build cache is known.
func GoCacheSigns() []string { return []string{"README", "00", "7f", "ff"} }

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
		{".rustc_info.json"}, {"meson-private", "meson-info"}, GoCacheSigns(), {"CACHEDIR.TAG"},
	}, func(signs []string) bool { return dir.Has(signs...) })
}

func hasSetuptoolsOutput(dir *tree.Node) bool {
	return slices.ContainsFunc(dir.Children, func(child *tree.Node) bool {
		return strings.HasPrefix(child.Name, "bdist.linux-") || strings.HasPrefix(child.Name, "temp.linux-")
	})
}

// IsCacheVariable tells whether a variable leads to a cache of compiled results. Without
// it, each of these tools keeps its cache in the home or in the tree.
func IsCacheVariable(name string) bool {
	return strings.HasPrefix(name, "SCCACHE_") || slices.Contains([]string{
		"GOCACHE", "GOCACHEPROG", "GOTMPDIR", "CARGO_BUILD_BUILD_DIR",
		"CCACHE_DIR", "CCACHE_TEMPDIR", "CCACHE_CONFIGPATH", "CCACHE_LOGFILE", "CCACHE_STATSLOG",
		"CCACHE_REMOTE_STORAGE", "CCACHE_SECONDARY_STORAGE", "CCACHE_REMOTE_ONLY",
		"ZIG_GLOBAL_CACHE_DIR", "ZIG_LOCAL_CACHE_DIR", "DUNE_CACHE_ROOT", "CLANG_MODULE_CACHE_PATH",
		"PYTHONPYCACHEPREFIX", "PIP_CACHE_DIR", "UV_CACHE_DIR", "NUMBA_CACHE_DIR",
		"NODE_COMPILE_CACHE", "BABEL_CACHE_PATH", "TURBO_CACHE_DIR", "NX_CACHE_DIRECTORY",
	}, name)
}

// HomeCaches lists the folders of a home in which tools keep compiled results, some beside
// their downloads. Once a compiler has run, no cache is above suspicion.
func HomeCaches(compiled bool) []string {
	paths := []string{".ccache", ".gradle", ".npm", ".cargo", ".m2", ".stack", ".cabal/store", ".conan2", ".config/go", ".config/ccache", ".config/sccache"}
	if compiled {
		return append(paths, ".cache")
	}
	for _, name := range []string{"go-build", "ccache", "sccache", "zig", "bazel", "dune", "pip", "uv", "deno", "turbo"} {
		paths = append(paths, ".cache/"+name)
	}
	return paths
}
