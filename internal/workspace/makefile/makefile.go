// Package makefile reads what GNU make says of a makefile: what it can make, and what
// it cleans away. Only make can tell, since a name may come from $(shell) or $(eval).
package makefile

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// DatabaseFlags has make print what [Parse] reads. They go ahead of its own arguments.
// Even a dry run runs some recipes, so those get a shell that does nothing.
func DatabaseFlags() []string { return []string{"-pnkij1", "--eval=%: override SHELL = /bin/true"} }

// CleanFlags has make print what [Removed] reads. The shell stays, for a $(shell) in a recipe.
func CleanFlags() []string { return []string{"-nkij1", "--eval=%: override MAKE = true", "clean"} }

// Database is what one run of make knew.
type Database struct {
	// Products holds the files that have a recipe, and tells of each whether the run's goals need it.
	Products map[string]bool
	// Cleans tells whether there is a target "clean".
	Cleans bool
}

// Parse reads make's untranslated output. It fails if make is not GNU's, stopped early or lacked a makefile.
func Parse(output string) (db Database, ok bool) {
	before, files, found := strings.Cut(output, "\n# Files\n")
	if !found || regexp.MustCompile(`(?m)^\S+ (\*\*\* .*  Stop|Failed to remake makefile .*)\.$`).MatchString(before) {
		return db, false
	}
	db.Products = map[string]bool{}
	for text := range strings.SplitSeq(files, "\n\n") {
		e := readEntry(text)
		if db.Cleans = db.Cleans || e.name == "clean"; e.isProduct() {
			db.Products[e.name] = db.Products[e.name] || e.says("File has been updated")
		}
	}
	return db, true
}

// entry is the database's paragraph on one file.
type entry struct{ name, prerequisites, comments, recipe string }

func readEntry(text string) (e entry) {
	head, comments, _ := strings.Cut(text, "\n#  ")
	// The target's own variables come ahead of its rule.
	rule := head[strings.LastIndexByte(head, '\n')+1:]
	name, prerequisites, isRule := strings.Cut(rule+" ", ": ")
	if !isRule {
		return e
	}
	e.name, e.prerequisites, e.comments = strings.TrimSuffix(name, ":"), prerequisites, head+"\n"+comments
	if _, recipe, ok := strings.Cut(comments, "\n#  recipe to execute"); ok {
		_, e.recipe, _ = strings.Cut(recipe, "\n")
	}
	return e
}

func (e entry) says(comment string) bool { return strings.Contains(e.comments, comment) }

// isProduct is false for the recipes that only keep make quiet, or that catch every name.
func (e entry) isProduct() bool {
	catchesAll := e.says("rule search has been done") && e.says("stem: '"+e.name+"'") && !strings.Contains(e.prerequisites, path.Base(e.name))
	idle := slices.Contains([]string{"", ":", "true"}, strings.Trim(e.recipe, " \t\n@+-"))
	return e.name != "" && !idle && !catchesAll && !e.says("# Not a target") && !e.says("Phony target")
}

// Removed lists the patterns that the commands of a dry run give to rm. One that ends
// in "/**" stands for a file, or a folder with all that is in it.
func Removed(commands string) []string {
	removal, elsewhere := regexp.MustCompile(`\brm\s([^;&|\n]*)`), regexp.MustCompile(`\bcd\s.*`)
	var patterns []string
	for _, match := range removal.FindAllStringSubmatch(elsewhere.ReplaceAllString(strings.ReplaceAll(commands, "\\\n", " "), ""), -1) {
		var below string
		for arg := range strings.FieldsSeq(match[1]) {
			if arg[0] != '-' {
				patterns = append(patterns, path.Clean(strings.Trim(arg, `"'`))+below)
			} else if arg != "--force" && strings.ContainsAny(arg, "rR") {
				below = "/**"
			}
		}
	}
	return patterns
}
