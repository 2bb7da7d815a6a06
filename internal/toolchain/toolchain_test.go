package toolchain

import (
	"testing"

	"github.com/sandrepro/sandrepro/internal/tree"
)

func TestPrograms(t *testing.T) {
	for program, want := range map[string]struct {
		name     string
		role     Role
		compiles bool
	}{
		"/usr/bin/x86_64-linux-gnu-gcc-14": {"gcc", Compiler | CDriver, true},
		"arm-linux-gnueabihf-g++":          {"g++", Compiler | CDriver, true},
		"x86_64-linux-gnu-ld.bfd":          {"ld.bfd", Stage, true},
		"/usr/lib/gcc/12/cc1":              {"cc1", Stage, true},
		"python3.11":                       {"python", Interpreter, false},
		"gmake":                            {"gmake", Make | Incremental, false},
		"avr-gcc":                          {"avr-gcc", 0, true},
		"bzip2":                            {"bzip2", Packer, false},
		"m4":                               {"m4", 0, false},
	} {
		if name := Name(program); name != want.name || roleOf(name) != want.role || MayCompile(program) != want.compiles {
			t.Errorf("%s is %s, with the roles %b, and may compile: %v", program, name, roleOf(name), MayCompile(program))
		}
	}
}

func TestFolders(t *testing.T) {
	for name, want := range map[string]string{"a/vendor/b/node_modules/c": "a/vendor", "vendor": "", "third_party/z/a.o": ""} {
		if got := DependencyFolder(name); got != want {
			t.Errorf("%s lies in %q, want %q", name, got, want)
		}
	}
}

func TestOwner(t *testing.T) {
	root := t.TempDir()
	for name, text := range map[string]string{
		"status":        "Package: zap\nStatus: install ok installed\nArchitecture: all\nMaintainer: m\nDescription: d\nVersion: 1.2-3\n",
		"info/zap.list": "/bin/zap\n",
	} {
		if err := tree.WriteFile(root+"/var/lib/dpkg/"+name, []byte(text)); err != nil {
			t.Fatal(err)
		}
	}
	for path, want := range map[string]string{"/usr/bin/zap": "zap 1.2-3", "/bin/zap": "zap 1.2-3", "/bin/other": " "} {
		if pkg, version := Owner(root, path); pkg+" "+version != want {
			t.Errorf("%s is of %q %q, want %q", path, pkg, version, want)
		}
	}
}
