package workspace

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/internal/tree"
	"github.com/sandrepro/sandrepro/internal/workspace/makefile"
)

// KeptGenerated lists, relative to the source, the old files that the build used
// or shipped though a makefile has a rule for them. A release ships such files, so
// they may be inputs as well as leftovers.
func (b *Build) KeptGenerated() []string {
	return b.source.relatives(slices.Sorted(maps.Keys(b.generated())))
}

// keptLeftovers picks those of the generated files that no release would ship.
func (b *Build) keptLeftovers() []string {
	generated := b.generated()
	return slices.DeleteFunc(slices.Sorted(maps.Keys(generated)), func(name string) bool { return !generated[name] })
}

// findGenerated returns the old files that the build could have made and left alone.
// Each tells whether it is surely a leftover: `make clean` removes it, or ninja made it.
func (b *Build) findGenerated() map[string]bool {
	generated := map[string]bool{}
	if !b.source.mayHaveLeftovers() {
		return generated
	}
	artifacts, used := b.workspace.artifacts, b.usedFiles()
	for _, run := range b.makeRuns() {
		for name, leftover := range b.products(run, used) {
			counts := used[name] || artifacts.match(b.source.relative(name)) || leftover && artifacts == nil
			if counts && b.keptOld(name) {
				generated[name] = generated[name] || leftover
			}
		}
	}
	return generated
}

// products returns the files that a run of make or ninja has a rule for, and tells of
// each whether it is surely a leftover. A pattern rule is tried on the used files.
func (b *Build) products(run makeRun, used map[string]bool) map[string]bool {
	products := map[string]bool{}
	if log := path.Join(run.dir, ".ninja_log"); slices.Contains(run.read, log) {
		for line := range strings.Lines(tree.Head(b.source.top, log, maxScript)) {
			// The fields are start, end, mtime, output and the command's hash.
			if fields := strings.Split(line, "\t"); len(fields) == 5 {
				products[path.Join(run.dir, fields[3])] = true
			}
		}
		return products
	}
	rules := makefile.Parse(b.textOf(run.read), run.args)
	var cleaned globs
	for _, pattern := range rules.Cleaned() {
		cleaned = append(cleaned, glob(b.named(run.dir, pattern)))
	}
	for _, target := range rules.Targets() {
		target = b.named(run.dir, target)
		if !strings.Contains(target, "%") {
			if b.source.root.Find(target).IsFile() {
				products[target] = cleaned.name(target)
			}
			continue
		}
		// A pattern such as %.c fits written files too, so it counts only for what is cleaned.
		for name := range used {
			if _, fits := makefile.Stem(target, name); fits && cleaned.name(name) {
				products[name] = true
			}
		}
	}
	return products
}

// named returns, relative to the tree's top, a path that the build spelt in one of its folders.
func (b *Build) named(dir, spelt string) string {
	if name, inside := tree.Within(b.layout.Tree, spelt); inside {
		return name
	}
	if path.IsAbs(spelt) {
		return spelt
	}
	return path.Join(dir, spelt)
}
