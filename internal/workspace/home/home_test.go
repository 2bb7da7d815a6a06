package home

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sandrepro/sandrepro/internal/tree"
	"github.com/sandrepro/sandrepro/variations"
)

func write(t *testing.T, root string, files map[string]string) {
	t.Helper()
	for name, text := range files {
		if err := tree.WriteFile(filepath.Join(root, name), []byte(strings.ReplaceAll(text, "ROOT", root))); err != nil {
			t.Fatal(err)
		}
	}
}

func created(t *testing.T, h *Home) string {
	t.Helper()
	dir := t.TempDir()
	if _, err := h.Create(t.Context(), dir, View{}); err != nil {
		t.Fatal(err)
	}
	return dir
}

func always(string) bool { return true }

func TestMovedStoresAreFoundAndCachesAreNot(t *testing.T) {
	root := t.TempDir()
	write(t, root, map[string]string{
		"config/go/env": "GOCACHE=ROOT/warm\nGOFLAGS=-mod=mod\nGOMODCACHE=ROOT/mod\n", "mod/m@v1/a.go": "module",
		"cargo/config.toml": "[build]\ntarget-dir = \"/shared\"\njobs = 1\n", "cargo/registry/cache/i/c.crate": "crate",
		"home/.m2/settings.xml": "<settings><localRepository>${user.home}/repo</localRepository></settings>", "home/repo/a.jar": "jar",
		"home/.gitconfig": "git", "home/.netrc": "login", "home/.cache/go-build/a": "warm", "home/.gradle/caches/build-cache-1/a": "warm",
	})
	dir := created(t, Survey([]string{"HOME=" + root + "/home", "XDG_CONFIG_HOME=" + root + "/config", "CARGO_HOME=" + root + "/cargo"}, false, always))
	for name, want := range map[string]string{
		".config/go/env": "GOFLAGS=-mod=mod", "go/pkg/mod/m@v1/a.go": "module",
		".cargo/config.toml": "[build] jobs = 1", ".cargo/registry/cache/i/c.crate": "crate",
		".m2/settings.xml": "<settings></settings>", ".m2/repository/a.jar": "jar",
		".gitconfig": "git", ".netrc": "", ".cache/go-build/a": "", ".gradle/caches/build-cache-1/a": "",
	} {
		if text, _ := os.ReadFile(filepath.Join(dir, name)); !slices.Equal(strings.Fields(string(text)), strings.Fields(want)) {
			t.Errorf("%s holds %q, want %q", name, text, want)
		}
	}
}

func TestDownloadsNeverReachTheRealHome(t *testing.T) {
	root := t.TempDir()
	write(t, root, map[string]string{"go/pkg/mod/x.org/m@v1.0.0/a.go": "old", "go/pkg/mod/cache/download/x.org/m/@v/list": "v1"})
	dir := created(t, Survey([]string{"HOME=" + root}, true, always))
	write(t, dir, map[string]string{"go/pkg/mod/x.org/m@v2.0.0/a.go": "new", "go/pkg/mod/cache/download/x.org/m/@v/list": "v2"})
	list, err := os.ReadFile(root + "/go/pkg/mod/cache/download/x.org/m/@v/list")
	_, unlinked := os.Readlink(dir + "/go/pkg/mod/x.org/m@v1.0.0")
	if err := errors.Join(err, unlinked); err != nil || string(list) != "v1" || tree.Reachable(root+"/go/pkg/mod/x.org/m@v2.0.0") {
		t.Errorf("the real list is %q (%v)", list, err)
	}
}

func TestManyModulesFitTheLimitOnOpenFiles(t *testing.T) {
	root, dir, files, sum := t.TempDir(), t.TempDir(), map[string]string{}, ""
	for i := range 1030 {
		files[fmt.Sprintf("go/pkg/mod/m%d.test@v1.0.0/a.go", i)] = "text"
		sum += fmt.Sprintf("m%d.test v1.0.0 h1:x\n", i)
	}
	write(t, root, files)
	h := Survey([]string{"HOME=" + root}, false, always)
	h.Require("go.sum", []byte(sum))
	binds, err := h.Create(t.Context(), dir, View{Seen: dir})
	if err != nil || len(binds) < maxBoundModules || len(binds) > 900 {
		t.Fatalf("there are %d binds (%v)", len(binds), err)
	}
	for name := range files {
		if !tree.Reachable(filepath.Join(dir, name)) {
			t.Fatalf("%s is missing", name)
		}
	}
}

func TestEnvironment(t *testing.T) {
	for env, want := range map[string]string{
		"B=1 A=2": "B=1 A=2 HOME=/h TMPDIR=/t PWD=/w",
		"TMPDIR=/x GOCACHE=/c CCACHE_DIR=/c SCCACHE_REDIS=r HOME=/x PWD=/s": "TMPDIR=/t HOME=/h PWD=/w",
		"GOPATH=/a:/b XDG_CACHE_HOME=/c GOENV=off":                          "GOPATH=/h/go XDG_CACHE_HOME=/h/.cache GOENV=off HOME=/h TMPDIR=/t PWD=/w",
		"CARGO_TARGET_DIR=/shared CARGO_BUILD_TARGET_DIR=/s/out":            "CARGO_TARGET_DIR=target CARGO_BUILD_TARGET_DIR=out HOME=/h TMPDIR=/t PWD=/w",
	} {
		got := new(Home).Environment(strings.Fields(env), Places{Source: "/s", Tree: "/w", Home: "/h", Tmp: "/t"})
		if strings.Join(got, " ") != want {
			t.Errorf("%s became %s, want %s", env, got, want)
		}
	}
}

func TestProjectsFixedTargetFolderIsOverridden(t *testing.T) {
	source := t.TempDir()
	write(t, source, map[string]string{".cargo/config.toml": "[build]\ntarget-dir = '/shared'"})
	if env := new(Home).Environment(nil, Places{Source: source}); variations.Env(env).Get("CARGO_TARGET_DIR") != "target" {
		t.Errorf("got %q", env)
	}
}

func TestPackagesCanBeUnpackedOffline(t *testing.T) {
	root := t.TempDir()
	write(t, root, map[string]string{".cargo/registry/cache/i/a.crate": "crate", ".cargo/registry/index/i/.cache/1/a": "entry"})
	dir := created(t, Survey([]string{"HOME=" + root}, false, always))
	write(t, dir, map[string]string{".cargo/registry/src/i/a/lib.rs": "source"})
	if _, err := os.Readlink(dir + "/.cargo/registry/index/i/.cache"); err != nil || tree.Reachable(root+"/.cargo/registry/src") {
		t.Errorf("the index was copied (%v), or the real home was written", err)
	}
}

func TestCratesAreUnpackedInEachHome(t *testing.T) {
	root := t.TempDir()
	write(t, root, map[string]string{".cargo/registry/cache/i/a.crate": "crate", ".cargo/registry/src/i/a/lib.rs": "source"})
	dir := created(t, Survey([]string{"HOME=" + root}, false, always))
	if !tree.Reachable(dir+"/.cargo/registry/cache/i/a.crate") || tree.Reachable(dir+"/.cargo/registry/src/i/a") {
		t.Error("the crate is missing, or its source is the real home's")
	}
}
