package blame

import (
	"path"
	"strings"

	"github.com/sandrepro/sandrepro/internal/rules/clues"
)

// interpreterOf returns the language of the scripts that a program runs.
func interpreterOf(program string) clues.Language {
	return lookUp(program, map[clues.Language]string{
		clues.Shell: "sh bash dash ash zsh ksh", clues.Make: "make gmake ninja", clues.Python: "python",
		clues.Perl: "perl", clues.JavaScript: "node nodejs", clues.Awk: "awk gawk mawk nawk",
		clues.CMake: "cmake", clues.Meson: "meson", clues.Ruby: "ruby", clues.Java: "java",
		clues.Lua: "lua luajit", clues.PHP: "php", clues.Tcl: "tclsh",
	})
}

// settings is the language of files that configure a build tool and call nothing.
const settings clues.Language = "settings"

// languageOf goes by a file's name. A template is in the language of what it becomes.
func languageOf(file string) clues.Language {
	name := strings.TrimSuffix(path.Base(file), ".in")
	if language := lookUp(name, map[clues.Language]string{
		clues.Make: "Makefile makefile GNUmakefile rules", clues.CMake: "CMakeLists.txt", clues.Meson: "meson.build",
		clues.Shell: "configure config.status package.json", clues.Python: "SConstruct wscript", clues.Ruby: "Rakefile",
	}); language != "" {
		return language
	}
	return lookUp(strings.TrimPrefix(path.Ext(name), "."), map[clues.Language]string{
		clues.Shell: "sh bash ac m4", clues.Make: "mk mak make am ninja", clues.Python: "py", clues.Perl: "pl pm PL",
		clues.JavaScript: "js mjs cjs ts", clues.Awk: "awk", clues.CMake: "cmake", clues.Ruby: "rb erb",
		clues.C: "c h cc cpp cxx C hh hpp hxx y l S m", clues.Go: "go", clues.Rust: "rs", clues.Java: "java",
		clues.Lua: "lua", clues.PHP: "php", clues.Tcl: "tcl", settings: "toml cfg",
	})
}

func lookUp(name string, table map[clues.Language]string) clues.Language {
	for language, names := range table {
		if isIn(name, names) {
			return language
		}
	}
	return ""
}

func isCompiled(language clues.Language) bool {
	return language == clues.C || language == clues.Go || language == clues.Rust || language == clues.Java
}
