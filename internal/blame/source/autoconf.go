package source

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/internal/blame/provenance"
	"github.com/sandrepro/sandrepro/internal/rules/clues"
	"github.com/sandrepro/sandrepro/internal/tree"
)

func (f *Finder) isConfigStatus(id int) bool {
	args := f.Nodes[id].Args
	return slices.ContainsFunc(args[:min(len(args), 2)], func(arg string) bool { return path.Base(arg) == "config.status" })
}

// configureOf returns the configure for which a process fills in templates, as a part of config.status.
func (f *Finder) configureOf(id int) (int, bool) {
	for _, ancestor := range f.Lineage(id) {
		if caller := f.Nodes[ancestor].Caller; f.isConfigStatus(ancestor) && caller >= 0 && !f.isConfigStatus(caller) {
			return caller, f.language(caller) == clues.Shell
		}
	}
	return 0, false
}

// configured returns the lines by which configure put a leak into a file, going by the table of
// values in config.status: a macro's definition in configure, or a placeholder in a template.
func (f *Finder) configured(q Query, files []*file) (sinks []position) {
	step := f.step(q.Process)
	at := slices.IndexFunc(step, f.isConfigStatus)
	if at < 0 || q.Value == "" || f.mainScript(step[at]) == nil {
		return nil
	}
	table := strings.ReplaceAll(f.mainScript(step[at]).text(), "\"\\\n\"", "")
	entries, _ := best(pattern(`(?m)^([SD])\["(\w+)"\]=(.*)`).FindAllStringSubmatch(table, -1), func(entry []string) int {
		// The folders that config.status works out by itself are in no entry.
		return q.agreement(entry[2]+" "+entry[3]) - min(len(squeezed(q.Before+q.After)), 3)
	})
	for _, entry := range entries {
		use := map[string]string{"S": "@" + entry[2] + "@", "D": "#define " + entry[2] + " "}[entry[1]]
		for _, file := range files {
			// A makefile gets every value, whether it uses it or not.
			for i, line := range file.lines {
				if strings.Contains(line, use) && file.language != clues.Make && (entry[1] == "D" || !file.generated) {
					sinks = append(sinks, position{file, i + 1})
				}
			}
		}
	}
	return sinks
}

// compilerMacro returns the line of the macro that gave a makefile's flags their default, -g -O2.
func (f *Finder) compilerMacro(flags position) Answer {
	macro := map[string]string{"CFLAGS": `^\s*AC_PROG_CC`, "CXXFLAGS": `^\s*AC_PROG_CXX\b`}[flags.defined()]
	sets := func(word string) bool { return strings.HasPrefix(word, flags.defined()+"=") }
	if slices.ContainsFunc(f.Nodes, func(n provenance.Node) bool {
		return n.Name == "configure" && slices.ContainsFunc(slices.Concat(n.Args, n.Env), sets)
	}) {
		return Answer{}
	}
	for _, template := range f.templates(flags.file) {
		if found := template.places(func(p position) bool { return matches(macro, p.String()) }); len(found) > 0 {
			return f.answer(found[0], "", false)
		}
	}
	return Answer{}
}

// autoconfInputs returns the files of the source from which a folder's configure is made.
func (f *Finder) autoconfInputs(seen string) (found []*file) {
	folder, ok := tree.Within(f.Dir, seen)
	for _, glob := range []string{"configure.ac", "configure.in", "*.m4", "*/*.m4", "*/*/*.m4"} {
		if !ok || glob == "*.m4" && len(found) == 0 {
			break
		}
		names, _ := fs.Glob(os.DirFS(filepath.Join(f.source, folder)), glob) // The patterns are sound.
		for _, name := range names {
			input := f.pristine(path.Join(folder, name), clues.Shell)
			if input != nil && !input.generated && (glob != "configure.in" || len(found) == 0) {
				found = append(found, input)
			}
		}
	}
	return found
}
