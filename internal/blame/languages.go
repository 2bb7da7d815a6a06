package blame

import (
	"path"
	"strings"

	"github.com/sandrepro/sandrepro/variations"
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
