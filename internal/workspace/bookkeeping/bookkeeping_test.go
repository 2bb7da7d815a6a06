package bookkeeping

import (
	"path/filepath"
	"testing"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/sandrepro/sandrepro/internal/tree"
)

func TestRecordsAreKnownAndShippedFilesCount(t *testing.T) {
	files := []struct{ path, text, system string }{
		{"a/config.status", "\nconfig_files=\" Makefile src/Makefile:src/M.in a.pc\"\n", "autoconf"},
		{"a/config.log", "", "autoconf"},
		{"a/src/Makefile", "", "autoconf"},
		{"a/src/.deps/x.Po", "", "automake"},
		{"a/src/libx.la", "# libx.la\ninstalled=no\n", "libtool"},
		{"a/a.pc", "", ""},
		{"a/config.h", "", ""},
		{"a/stage/examples/Makefile", "", ""},
		{"a/stage/libx.la", "# libx.la\ninstalled=yes\n", ""},
		{"a/stage/build.log", "", ""},
		{"out/config.log", "", ""},
		{"out/CMakeCache.txt", "", ""},
		{"out/build.ninja", "", ""},
		{"c/CMakeCache.txt", "", "cmake"},
		{"c/sub/CMakeFiles/x.dir/link.txt", "", "cmake"},
		{"c/CMakeFiles/3.25/CompilerIdC/a.out", "", "cmake"},
		{"c/sub/CMakeFiles/x.dir/x.c.o", "", ""},
		{"c/xConfig.cmake", "", ""},
		{"m/meson-private/coredata.dat", "", "meson"},
		{"m/meson-info/intro-tests.json", "", "meson"},
		{"m/app", "", ""},
		{"target/release/.fingerprint/x/bin-x", "", "cargo"},
		{"target/release/deps/libx-0123456789abcdef.rlib", "", "cargo"},
		{"target/release/libx.rlib", "", ""},
		{"target/release/build/x-1/out/x.bash", "", ""},
		{"target/release/x.d", "/w/target/release/x: /w/src/main.rs\n", "make"},
		{"target/release/x", "", ""},
		{"notes.d", "built.on: host.example.org\n", ""},
		{"x.d", "x.o: \\\n x.c x.h\n", "make"},
		{"import.d", "import std.stdio: writeln;\n", ""},
		{"header.d", "// made by gen.sh: /w/gen.sh\n", ""},
		{"j/pom.xml", "", ""},
		{"j/target/maven-status/inputFiles.lst", "", "maven"},
		{"j/target/app.jar", "", ""},
		{"p/__pycache__/m.cpython-311.pyc", "", ""},
	}
	dir := t.TempDir()
	for _, file := range files {
		if err := tree.WriteFile(filepath.Join(dir, file.path), []byte(file.text)); err != nil {
			t.Fatal(err)
		}
	}
	root, err := tree.Scanner{}.Scan(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	built := In(dir, root)
	for _, file := range files {
		if got := built.System(file.path); got != file.system {
			t.Errorf("%s is taken for %q, want %q", file.path, got, file.system)
		}
	}
}

func TestEveryPatternIsValid(t *testing.T) {
	for _, r := range rules() {
		if !doublestar.ValidatePattern(r.files) {
			t.Error(r.files)
		}
	}
}
