package workspace

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/internal/tree"
	"github.com/sandrepro/sandrepro/sandbox"
)

// makeRun is a run of make or its like. Its paths are relative to the tree's top.
type makeRun struct {
	dir  string
	args []string
	// read lists the files of the tree that it read: its recipes.
	read []string
}

// makeRuns lists the build's runs of make and its like. Those that read the same count
// as one, with the arguments of all.
func (b *Build) makeRuns() []makeRun {
	var runs []makeRun
	seen := map[string]int{}
	for _, process := range b.trace.Processes {
		if !slices.Contains([]string{"make", "gmake", "bmake", "ninja", "samu", "scons"}, path.Base(process.Program)) {
			continue
		}
		run := makeRun{dir: b.named(".", workingDir(process)), args: slices.Clone(process.Args)}
		for _, access := range process.Accesses {
			if name, ok := b.inTree(access.File); ok && access.Kind == sandbox.Read {
				run.read = append(run.read, name)
			}
		}
		key := run.dir + "\x00" + strings.Join(run.read, "\x00")
		if i, ok := seen[key]; ok {
			runs[i].args = append(runs[i].args, run.args...)
		} else if run.read != nil {
			runs, seen[key] = append(runs, run), len(runs)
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

// textsOf reads recipes as the build left them.
func (b *Build) textsOf(recipes []string) []string {
	var texts []string
	for _, recipe := range recipes {
		texts = append(texts, tree.Head(b.top(), recipe, maxScript))
	}
	return texts
}

// buildable picks the files that the source has the means to make. An archive must
// be the target of a rule. For a compiled file it is enough to be named in a recipe
// or to have a source file of its name.
func (b *Build) buildable(names []string, runs []makeRun) []string {
	words, targets := map[string]bool{}, map[string]bool{}
	word := regexp.MustCompile(`([\w.+-]+)( *:)?`)
	for _, run := range runs {
		for _, match := range word.FindAllStringSubmatch(strings.Join(b.textsOf(run.read), "\n"), -1) {
			words[match[1]] = true
			targets[match[1]] = targets[match[1]] || match[2] != ""
		}
	}
	return slices.DeleteFunc(names, func(name string) bool {
		base := path.Base(name)
		if isArchiveName(name) {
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
