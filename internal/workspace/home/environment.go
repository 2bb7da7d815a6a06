package home

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/sandrepro/sandrepro/internal/toolchain"
	"github.com/sandrepro/sandrepro/internal/tree"
	"github.com/sandrepro/sandrepro/variations"
)

// movers maps each variable that moves a folder of the home to that folder. One
// that the caller has set is pointed into the build's home, since scripts use them.
func movers() map[string]string {
	return map[string]string{
		"GOPATH": "go", "GOMODCACHE": "go/pkg/mod", "GOBIN": "go/bin", "GOENV": ".config/go/env",
		"CARGO_HOME": ".cargo", "GRADLE_USER_HOME": ".gradle",
		"npm_config_cache": ".npm", "NPM_CONFIG_CACHE": ".npm", "YARN_CACHE_FOLDER": ".cache/yarn",
		"XDG_CACHE_HOME": ".cache", "XDG_CONFIG_HOME": ".config", "XDG_DATA_HOME": ".local/share", "XDG_STATE_HOME": ".local/state",
	}
}

// Places are the folders of a build, as it sees them, and the source that it copies.
type Places struct{ Source, Tree, Home, Tmp string }

// Environment returns env with nothing left in it that leads to a shared cache.
// The order is kept, and HOME, TMPDIR and PWD are added if they are missing.
func (h *Home) Environment(env []string, places Places) []string {
	own := map[string]string{
		"HOME": places.Home, "PWD": places.Tree,
		"TMPDIR": places.Tmp, "TMP": places.Tmp, "TEMP": places.Tmp, "XDG_RUNTIME_DIR": places.Tmp,
	}
	moved := movers()
	var result variations.Env
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		switch {
		case toolchain.IsCacheVariable(name):
			continue
		case own[name] != "":
			entry = name + "=" + own[name]
		case moved[name] != "" && filepath.IsAbs(value):
			entry = name + "=" + filepath.Join(places.Home, moved[name])
		case name == "CARGO_TARGET_DIR" || name == "CARGO_BUILD_TARGET_DIR":
			entry = name + "=" + cargoTarget(value, places.Source)
		}
		result = append(result, entry)
	}
	for _, name := range []string{"HOME", "TMPDIR", "PWD"} {
		if result.Get(name) == "" {
			result = append(result, name+"="+own[name])
		}
	}
	if result.Get("CARGO_TARGET_DIR") == "" && cargoWritesOutside(places.Source) {
		result = append(result, "CARGO_TARGET_DIR=target")
	}
	return append(result, h.switches...)
}

// cargoWritesOutside tells whether a project's own configuration names a fixed folder for cargo's output.
func cargoWritesOutside(source string) bool {
	var config struct {
		Build struct {
			TargetDir string `toml:"target-dir"`
		}
	}
	text, err := os.ReadFile(filepath.Join(source, ".cargo/config.toml"))
	return err == nil && toml.Unmarshal(text, &config) == nil && filepath.IsAbs(config.Build.TargetDir)
}

// cargoTarget keeps cargo's output in the tree, where it is compared. The path is
// relative so that it is the same in every build.
func cargoTarget(dir, source string) string {
	if filepath.IsLocal(dir) {
		return dir
	}
	if inside, ok := tree.Within(source, filepath.Clean(dir)); ok {
		return inside
	}
	return "target"
}

// cacheSwitches turns off the caches that a fresh home does not get away from.
func cacheSwitches(env variations.Env, online bool) []string {
	var switches []string
	if slices.ContainsFunc([]string{"/etc/ccache.conf", "/usr/local/etc/ccache.conf"}, tree.Reachable) {
		switches = append(switches, "CCACHE_DISABLE=1")
	}
	// With the network, a client finds the caller's server at its usual port.
	if online && slices.ContainsFunc(filepath.SplitList(env.Get("PATH")), func(dir string) bool {
		return tree.Reachable(filepath.Join(dir, "sccache"))
	}) {
		switches = append(switches, "SCCACHE_RECACHE=1")
	}
	return switches
}
