package clues

import (
	"path"
	"strings"

	"github.com/sandrepro/sandrepro/internal/toolchain"
)

// Language is a language in which builds and generators are written.
type Language string

// The languages. C includes C++, Java includes Gradle's scripts, and Shell includes
// autoconf's input.
const (
	Awk        Language = "awk"
	C          Language = "c"
	CMake      Language = "cmake"
	Go         Language = "go"
	Java       Language = "java"
	JavaScript Language = "javascript"
	Lua        Language = "lua"
	Make       Language = "make"
	Meson      Language = "meson"
	Perl       Language = "perl"
	PHP        Language = "php"
	Python     Language = "python"
	Ruby       Language = "ruby"
	Rust       Language = "rust"
	Shell      Language = "shell"
	Tcl        Language = "tcl"
	// Other is that of a file that was handed to a tool of which nothing is known.
	Other Language = "other"
)

// InterpreterOf returns the language of the scripts that a program runs, or "".
func InterpreterOf(program string) Language {
	switch name := toolchain.Name(program); {
	case toolchain.Is(name, toolchain.Shell):
		return Shell
	case toolchain.Is(name, toolchain.Make):
		return Make
	default:
		return map[string]Language{
			"python": Python, "perl": Perl, "node": JavaScript, "nodejs": JavaScript, "ruby": Ruby, "java": Java,
			"awk": Awk, "gawk": Awk, "mawk": Awk, "nawk": Awk, "cmake": CMake, "meson": Meson,
			"lua": Lua, "luajit": Lua, "php": PHP, "tclsh": Tcl, "wish": Tcl,
		}[name]
	}
}

// LanguageOf goes by a file's name, and else by the #! line of its text, which may be
// empty. A template is in the language of what it becomes. An unknown language is "".
func LanguageOf(file, text string) Language {
	name := strings.TrimSuffix(path.Base(file), ".in")
	if language := languageByName(name); language != "" {
		return language
	}
	first, _, _ := strings.Cut(text, "\n")
	if command, ok := strings.CutPrefix(first, "#!"); ok {
		// Tcl scripts start under sh, and replace it by a line that Tcl reads as a comment.
		if head := text[:min(len(text), 512)]; strings.Contains(head, "\\\nexec tclsh") || strings.Contains(head, "\\\nexec wish") {
			return Tcl
		}
		for word := range strings.FieldsSeq(command) {
			if language := InterpreterOf(word); language != "" {
				return language
			}
		}
	}
	if strings.HasPrefix(name, "Makefile") {
		return Make
	}
	return ""
}

func languageByName(name string) Language {
	switch name {
	case "Makefile", "makefile", "GNUmakefile", "rules":
		return Make
	case "CMakeLists.txt":
		return CMake
	case "meson.build":
		return Meson
	case "configure", "config.status":
		return Shell
	case "SConstruct", "SConscript", "wscript":
		return Python
	case "Rakefile":
		return Ruby
	}
	switch strings.TrimPrefix(path.Ext(name), ".") {
	case "sh", "bash", "ac", "m4":
		return Shell
	case "mk", "mak", "make", "am":
		return Make
	case "py":
		return Python
	case "pl", "pm", "PL":
		return Perl
	case "js", "mjs", "cjs", "ts":
		return JavaScript
	case "rb", "erb", "gemspec":
		return Ruby
	case "c", "h", "cc", "cpp", "cxx", "C", "hh", "hpp", "hxx", "y", "l", "S":
		return C
	case "java", "gradle":
		return Java
	case "rs":
		return Rust
	case "awk", "cmake", "go", "lua", "php", "tcl":
		return Language(path.Ext(name)[1:])
	}
	return ""
}
