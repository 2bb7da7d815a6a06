package source

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/internal/blame/provenance"
	"github.com/sandrepro/sandrepro/internal/replay"
	"github.com/sandrepro/sandrepro/internal/rules"
	"github.com/sandrepro/sandrepro/internal/rules/clues"
	"github.com/sandrepro/sandrepro/variations"
)

// experiment finds a site that leaks, by keeping sites from reading the machine. The likeliest come first.
func (f *Finder) experiment(ctx context.Context, q Query, sites []site) (site, bool) {
	const mostSites, mostSingles = 32, 2
	if q.Cured == nil {
		return site{}, false
	}
	read := f.step(q.Process)
	sites = filter(sites[:min(len(sites), mostSites)], func(s site) bool {
		// An edit does nothing to a program that is already compiled.
		return s.hook != nil || q.edited(s, s.text()) != "" &&
			slices.ContainsFunc(read, func(id int) bool { return slices.Contains(f.reads(id), f.seen(s.file)) })
	})
	cured := func(held []site) bool {
		return len(held) > 0 && q.Cured(ctx, func(step *replay.Step) { f.hold(step, q, held) })
	}
	if !cured(sites) {
		// Holding a site that does not leak may have broken the step.
		for _, s := range sites[:min(len(sites)-count(len(sites) == 1), mostSingles)] {
			if cured([]site{s}) {
				return s, true
			}
		}
		return site{}, false
	}
	// With all held it is cured, and with none it is not. Several may leak, so free them from
	// the front, until the leak is back.
	low, high := 0, len(sites)
	for high-low > 1 {
		if middle := (low + high) / 2; cured(sites[middle:]) {
			low = middle
		} else {
			high = middle
		}
	}
	return sites[low], true
}

// hold changes a step so that some sites do not read the machine.
func (f *Finder) hold(step *replay.Step, q Query, sites []site) {
	var entries strings.Builder
	for _, s := range sites {
		entries.WriteString(s.entries)
	}
	if at := slices.IndexFunc(sites, func(s site) bool { return s.hook != nil }); at >= 0 {
		f.install(step, sites[at].hook, q, entries.String())
	}
	sites = filter(sites, func(s site) bool { return s.hook == nil })
	slices.SortFunc(sites, func(a, b site) int { return b.line - a.line })
	texts := map[*file]string{}
	for _, s := range sites {
		texts[s.file] = cmp.Or(q.edited(s, cmp.Or(texts[s.file], s.text())), texts[s.file])
		putFile(step, f.seen(s.file), []byte(texts[s.file]))
	}
}

// putFile leaves alone the map that a step came with, which others may share.
func putFile(step *replay.Step, seen string, data []byte) {
	file := provenance.NewFile(data)
	file.Mode |= 0o111 // It may be a script.
	files := map[string]provenance.File{}
	maps.Copy(files, step.Files)
	files[seen], step.Files = file, files
}

// edited returns a site's file with a constant in place of what it reads, or else with its
// rule's cure, or nothing if no such edit is known. The result has to run, but need not be right.
func (q Query) edited(s site, text string) string {
	lines := strings.Split(text, "\n")
	line, constant := lines[s.line-1], "1"
	if q.Cause == variations.BuildPath {
		constant = "."
	}
	switch name := pattern(`^\$[{(]?([A-Z_]+|\$)$`).FindStringSubmatch(s.key); {
	case s.language == clues.C && strings.HasPrefix(s.key, "__"):
		line = pattern(`__(?:DATE|TIME|TIMESTAMP|FILE)__`).ReplaceAllString(line, `"."`)
	case name != nil && (s.language == clues.Shell || s.language == clues.Make):
		line = pattern(strings.ReplaceAll(`\$+(?:\{N[^}]*\}|\(N\)|N)`, "N", literal(name[1]))).ReplaceAllString(line, constant)
	}
	if line == lines[s.line-1] {
		return cmp.Or(rules.Cures(q.Cause, s.path, text, s.line)...)
	}
	lines[s.line-1] = line
	return strings.Join(lines, "\n")
}
