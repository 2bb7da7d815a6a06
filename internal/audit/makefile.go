package audit

import (
	"path"
	"slices"
	"strings"
)

// databaseFlags has make print what [parseDatabase] reads. They go ahead of its own arguments.
// Even a dry run runs some recipes, so those get a shell that does nothing.
func databaseFlags() []string { return []string{"-pnkij1", "--eval=%: override SHELL = /bin/true"} }

// cleanFlags has make print what [removedBy] reads. The shell stays, for a $(shell) in a recipe.
func cleanFlags() []string { return []string{"-nkij1", "--eval=%: override MAKE = true", "clean"} }

// database is what one run of GNU make knew. Only make can tell, since a name may come from $(shell) or $(eval).
type database struct {
	// dir is where make worked, after any -C.
	dir string
	// products holds the files that have a recipe, and tells of each whether the run's goals need it.
	products map[string]bool
	// cleans tells whether there is a target "clean".
	cleans bool
}

// parseDatabase reads make's untranslated output. It fails if make is not GNU's, stopped early or lacked a makefile.
func parseDatabase(output string) (db database, ok bool) {
	variables, files, found := strings.Cut(output, "\n# Files\n")
	messages, _, _ := strings.Cut(variables, "\n# Variables\n")
	if !found || strings.Contains(messages, ".  Stop.\n") || strings.Contains(messages, " Failed to remake makefile ") {
		return db, false
	}
	_, dir, _ := strings.Cut(variables, "\nCURDIR := ")
	db.dir, _, _ = strings.Cut(dir, "\n")
	db.products = map[string]bool{}
	for text := range strings.SplitSeq(files, "\n\n") {
		head, comments, _ := strings.Cut(text, "\n#  ")
		// The target's own variables come ahead of its rule.
		name, prerequisites, isRule := strings.Cut(head[strings.LastIndexByte(head, '\n')+1:]+" ", ": ")
		name = strings.TrimSuffix(name, ":")
		_, recipe, _ := strings.Cut(comments, "\n#  recipe to execute")
		_, recipe, _ = strings.Cut(recipe, "\n")
		says := func(comment string) bool { return strings.Contains(text, comment) }
		// Some recipes only keep make quiet, or catch every name.
		idle := slices.Contains([]string{"", ":", "true"}, strings.Trim(recipe, " \t\n@+-"))
		catchesAll := says("rule search has been done") && says("stem: '"+name+"'") && !strings.Contains(prerequisites, path.Base(name))
		if isRule && name != "" && !idle && !catchesAll && !says("# Not a target") && !says("Phony target") {
			db.products[name] = db.products[name] || says("File has been updated")
		}
		db.cleans = db.cleans || name == "clean"
	}
	return db, true
}

// removedBy lists the patterns that the commands of a dry run give to rm, short of a cd.
// One that ends in a slash stands for a folder too, with all that is in it.
func removedBy(commands string) (patterns []string) {
	for line := range strings.Lines(strings.ReplaceAll(commands, "\\\n", " ")) {
		for command := range strings.FieldsFuncSeq(line, func(r rune) bool { return strings.ContainsRune(";&|(", r) }) {
			words, below := strings.Fields(command), ""
			if slices.Contains(words, "cd") {
				break
			}
			rm := slices.IndexFunc(words, func(word string) bool { return path.Base(word) == "rm" })
			for i := rm + 1; rm >= 0 && i < len(words); i++ {
				if word := words[i]; word[0] != '-' {
					patterns = append(patterns, path.Clean(strings.Trim(word, `"')`))+below)
				} else if word != "--force" && strings.ContainsAny(word, "rR") {
					below = "/"
				}
			}
		}
	}
	return patterns
}
