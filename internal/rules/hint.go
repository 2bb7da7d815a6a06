package rules

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sandrepro/sandrepro/internal/rules/clues"
	"github.com/sandrepro/sandrepro/internal/toolchain"
	"github.com/sandrepro/sandrepro/report"
)

const (
	epochName = "SOURCE_DATE_EPOCH"
	// lastCommit prints the time of the last commit.
	lastCommit = "git log -1 --format=%ct"
	// plainEpoch, the start of 2000, is late enough for every format.
	plainEpoch = 946684800

	privateModes = "If any file is private or shared for writing, leave go=rX out, and give each file its mode with install -m or chmod."
)

// expand fills in the parts of a hint that depend on the build:
//
//	{epoch}   a time in seconds, as the blamed file can spell it
//	{export}  the start of a sentence that sets SOURCE_DATE_EPOCH, where it is unset
//	{take}    a clause that says where a program gets the time from
//	{here}    the working folder
//	{tool}    the program
func (m *match) expand(hint string) string {
	here, where, language := `"$PWD"`, " in the build", m.buildLanguage()
	switch language {
	case mk:
		here, where = `"$(CURDIR)"`, " in the makefile"
	case cmake, meson:
		where = " in the shell that starts the build"
	default:
	}
	take, setting := "take it from "+epochName, epochName+"="+m.epochValue(language)+where
	if !m.hasEpoch() {
		take = "export " + setting + " and take the time from that"
	}
	// This mode opens a private file to all, which no hint may do unsaid.
	if strings.Contains(hint, "go=rX") {
		hint = strings.TrimSuffix(hint, ".") + ". " + privateModes
	}
	return strings.NewReplacer("{epoch}", m.epoch(), "{export}", "Export "+setting, "{take}", take, "{here}", here, "{tool}", m.tool.name()).Replace(hint)
}

// buildLanguage is that of the file in which a setting for the tool is written: the blamed
// one if that drives a build, and else the one that the processes above the tool point to.
func (m *match) buildLanguage() clues.Language {
	own := m.line.language
	if own == cmake || own == meson {
		return own
	}
	processes := append(list(m.tool, m.Process), m.Ancestors...)
	// These two leave the work to make or ninja, and show only in the names of their folders.
	for _, p := range processes {
		switch args := spaced(p.Args); {
		case strings.Contains(args, "CMakeFiles/"):
			return cmake
		case strings.Contains(args, ".p/"):
			return meson
		}
	}
	if own == mk || own != sh && slices.ContainsFunc(processes, func(p Process) bool { return clues.InterpreterOf(p.name()) == mk }) {
		return mk
	}
	return sh
}

func (m *match) hasEpoch() bool { return m.tool.Env.Get(epochName) != "" }

func (m *match) epoch() string {
	switch f := m.line.file; {
	case !m.hasEpoch() && (f == nil || !definesEpoch(f)):
		return m.epochValue(m.line.language)
	case m.line.language == mk:
		return "$(" + epochName + ")"
	}
	return "$" + epochName
}

// epochValue is a time that does not need the variable.
func (m *match) epochValue(language clues.Language) string {
	if m.Tree != "" {
		for folder := m.Tree; folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
			if _, err := os.Lstat(filepath.Join(folder, ".git")); err != nil {
				continue
			}
			if language == mk {
				return "$(shell " + lastCommit + ")"
			}
			return "$(" + lastCommit + ")"
		}
	}
	return strconv.Itoa(plainEpoch)
}

// obeys is the advice for a tool that takes its time from SOURCE_DATE_EPOCH: to set that, and
// then whatever else it needs. Where the variable is set already, only the other advice is left.
func obeys(besides, otherwise string) func(*match) string {
	return func(m *match) string {
		if m.hasEpoch() {
			return otherwise
		}
		return "{export}, which {tool} obeys" + besides + "."
	}
}

// has tells whether the tool's arguments match a pattern.
func (m *match) has(pattern string) bool {
	return len(m.tool.Args) > 0 && matches(pattern, spaced(m.tool.Args[1:]))
}

// option is something to pass to a tool, and the pattern of its being there.
type option struct{ cause, there, words string }

// missing returns the words of the options that the arguments lack.
func missing(args string, options []option) string {
	var words []string
	for _, o := range options {
		if !matches(o.there, args) && !slices.Contains(words, o.words) {
			words = append(words, o.words)
		}
	}
	return strings.Join(words, " ")
}

// passing advises all the options that a tool lacks, so that its leaks share one hint.
func passing(options ...option) func(*match) string {
	return func(m *match) string {
		if words := missing(spaced(m.tool.Args), options); words != "" {
			return "Pass " + words + " to {tool}."
		}
		return ""
	}
}

// installed returns the tool if it is none of the project's own.
func (m *match) installed() *report.Tool {
	program := m.tool.Program
	if !matches(`^/(?:usr|bin|sbin|opt|lib|nix|gnu)/|/\.(?:cargo|rustup|opam|sdkman|nvm|local)/`, program) || m.Tree != "" && strings.HasPrefix(program, m.Tree+"/") {
		return nil
	}
	tool := &report.Tool{Program: toolchain.Name(program)}
	// A library does the work, and the program only loads it.
	if module, _, _ := strings.Cut(m.rule.id, "-"); module == "setuptools" || module == "sphinx" {
		tool.Program, program = module, path.Join("/usr/lib/python3/dist-packages", module, "__init__.py")
	}
	tool.Package, tool.Version = toolchain.Owner(m.Root, program)
	return tool
}

// before tells whether the tool's package is known to be older than a version.
func (m *match) before(version ...int) bool {
	tool := cmp.Or(m.installed(), &report.Tool{})
	found := regexp.MustCompile(`^(?:\d+:)?(\d+(?:\.\d+)*)`).FindStringSubmatch(tool.Version)
	if found == nil {
		return false
	}
	var parts []int
	for part := range strings.SplitSeq(found[1], ".") {
		n, _ := strconv.Atoi(part)
		parts = append(parts, n)
	}
	return slices.Compare(parts, version) < 0
}
