package workspace

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/internal/toolchain"
	"github.com/sandrepro/sandrepro/internal/tree"
	"github.com/sandrepro/sandrepro/sandbox"
)

// makeRun is a run of make or its like. Its paths are as the build saw them.
type makeRun struct {
	process *sandbox.Process
	dir     string
	// read lists the files that it read: its recipes. It is not empty.
	read []string
}

func makePrograms() []string { return []string{"make", "gmake", "bmake"} }

// makeRuns lists the build's runs of make and its like, those that are alike once.
func (b *Build) makeRuns() []makeRun {
	var runs []makeRun
	seen, programs := map[string]bool{}, append(makePrograms(), "ninja", "samu", "scons")
	for i, process := range b.trace.Processes {
		if process.Forked || !slices.Contains(programs, path.Base(process.Program)) {
			continue
		}
		run := makeRun{process: &b.trace.Processes[i], dir: workingDir(process)}
		for _, access := range process.Accesses {
			if file := b.trace.Files[access.File]; isRead(access) && path.IsAbs(file) && file != process.Program {
				run.read = append(run.read, file)
			}
		}
		if key := strings.Join(slices.Concat([]string{run.dir}, run.read, process.Args, process.Env), "\x00"); run.read != nil && !seen[key] {
			runs, seen[key] = append(runs, run), true
		}
	}
	return runs
}

// workingDir follows the -C options of make or ninja.
func workingDir(process sandbox.Process) string {
	dir := process.Dir
	option := regexp.MustCompile("\x00(?:-[a-z]*C|--directory=?)\x00?([^\x00]+)")
	for _, match := range option.FindAllStringSubmatch(strings.Join(process.Args, "\x00"), -1) {
		if path.IsAbs(match[1]) {
			dir = "/"
		}
		dir = path.Join(dir, match[1])
	}
	return dir
}

// buildable picks the files that the source has the means to make. An archive must
// be the target of a rule. For a compiled file it is enough to be named in a recipe
// or to have a source file of its name.
func (b *Build) buildable(names []string, runs []makeRun) []string {
	words, targets := map[string]bool{}, map[string]bool{}
	word := regexp.MustCompile(`([\w.+-]+)( *:)?`)
	recipes := map[string]bool{}
	for _, run := range runs {
		for _, recipe := range run.read {
			recipes[recipe] = true
		}
	}
	for recipe := range recipes {
		for _, match := range word.FindAllStringSubmatch(tree.Head("/", b.RealPath(recipe)[1:], maxScript), -1) {
			words[match[1]] = true
			targets[match[1]] = targets[match[1]] || match[2] != ""
		}
	}
	return slices.DeleteFunc(names, func(name string) bool {
		base := path.Base(name)
		if toolchain.IsArchiveName(name) {
			return !targets[base]
		}
		stem, _, _ := strings.Cut(base, ".")
		return !words[base] && !words[stem] && !b.source.hasSourceFile(stem)
	})
}

func (s *source) hasSourceFile(stem string) bool {
	return slices.ContainsFunc([]string{".c", ".cc", ".cpp", ".cxx", ".s", ".S", ".f", ".f90", ".rs", ".go", ".java"},
		func(extension string) bool { return s.names()[stem+extension] })
}
