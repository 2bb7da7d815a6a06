package blame

import (
	"path"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/sandbox"
	"github.com/sandrepro/sandrepro/variations"
)

// programName returns a process's program without its folder, target triplet or
// version: gcc for /usr/bin/x86_64-linux-gnu-gcc-14.
func programName(p *sandbox.Process) string {
	name := path.Base(p.Program)
	for _, triplet := range [...]string{"-gnu-", "-musl-", "-mingw32-", "-eabi-", "-elf-"} {
		if _, after, ok := strings.Cut(name, triplet); ok {
			name = after
		}
	}
	if short := strings.TrimRight(name, "0123456789.-"); isIn(short, "python perl ruby lua php tclsh gcc g++ clang clang++ cpp automake node") {
		return short
	}
	return name
}

// isIn tells whether a name is in a list of words.
func isIn(name, list string) bool { return slices.Contains(strings.Fields(list), name) }

// The parts that well-known programs play in a build.
const (
	// launchers run what they are given and add nothing.
	launchers = "sh bash dash ash zsh ksh make gmake ninja env xargs nice timeout fakeroot faketime time flock stdbuf ccache find libtool"
	// stages are run by a compiler, as part of its own work.
	stages = "cc1 cc1plus as ld ld.bfd ld.gold ld.lld rust-lld collect2 lto1 lto-wrapper compile link asm cgo"
	// movers read files as data, and pass on what they are given.
	movers = "cat cp mv ln install mkdir rm chmod touch sed tr cut head tail tee grep sort uniq wc echo printf basename dirname expr seq od xxd " +
		"base64 iconv cksum md5sum sha1sum sha256sum sha512sum cmp diff patch tar gzip xz bzip2 zstd zip cpio ar ranlib strip objcopy dwz " +
		"rustc javac jar git dpkg-deb dpkg-source mksquashfs rsync file " + compilers
	compilers = "cc c++ gcc g++ cpp clang clang++"
	hashers   = "cksum sum md5sum sha1sum sha224sum sha256sum sha384sum sha512sum shasum b2sum openssl"
)

// interpreterOf returns the language of the scripts that a program runs.
func interpreterOf(program string) variations.Language {
	return lookUp(program, map[variations.Language]string{
		variations.Shell: "sh bash dash ash zsh ksh", variations.Make: "make gmake ninja", variations.Python: "python",
		variations.Perl: "perl", variations.JavaScript: "node nodejs", variations.Awk: "awk gawk mawk nawk",
		variations.CMake: "cmake", variations.Meson: "meson", variations.Ruby: "ruby", variations.Java: "java",
		variations.Lua: "lua luajit", variations.PHP: "php", variations.Tcl: "tclsh",
	})
}

// settings is the language of files that configure a build tool and call nothing.
const settings variations.Language = "settings"

// languageOf goes by a file's name. A template is in the language of what it becomes.
func languageOf(file string) variations.Language {
	name := strings.TrimSuffix(path.Base(file), ".in")
	if language := lookUp(name, map[variations.Language]string{
		variations.Make: "Makefile makefile GNUmakefile rules", variations.CMake: "CMakeLists.txt", variations.Meson: "meson.build",
		variations.Shell: "configure config.status package.json", variations.Python: "SConstruct wscript", variations.Ruby: "Rakefile",
	}); language != "" {
		return language
	}
	return lookUp(strings.TrimPrefix(path.Ext(name), "."), map[variations.Language]string{
		variations.Shell: "sh bash ac m4", variations.Make: "mk mak make am ninja", variations.Python: "py", variations.Perl: "pl pm PL",
		variations.JavaScript: "js mjs cjs ts", variations.Awk: "awk", variations.CMake: "cmake", variations.Ruby: "rb erb",
		variations.C: "c h cc cpp cxx C hh hpp hxx y l S m", variations.Go: "go", variations.Rust: "rs", variations.Java: "java",
		variations.Lua: "lua", variations.PHP: "php", variations.Tcl: "tcl", settings: "toml cfg",
	})
}

func lookUp(name string, table map[variations.Language]string) variations.Language {
	for language, names := range table {
		if isIn(name, names) {
			return language
		}
	}
	return ""
}

func isCompiled(language variations.Language) bool {
	return language == variations.C || language == variations.Go || language == variations.Rust || language == variations.Java
}
