package blame

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/internal/rules/clues"
	"github.com/sandrepro/sandrepro/report"
)

// behind returns what a maintainer edits to change a script or a program.
func (s *sources) behind(file int, language clues.Language, executed bool) []*script {
	own := s.source(file, language)
	if len(s.graph.writers[file]) == 0 {
		return s.templatesOf(own)
	}
	if found, ok := s.origins[file]; ok {
		return found
	}
	name := s.graph.files[file]
	upstream := s.upstream(file)
	template := ""
	for _, ending := range endings(name + ".in") {
		if slices.Contains(upstream, ending) {
			template = ending
		}
	}
	switch {
	case template != "":
		upstream = []string{template}
	case own != nil:
		upstream = []string{own.path} // It was edited or made anew in place.
	}
	var found []*script
	for _, source := range upstream {
		language := languageOf(source)
		if len(upstream) > 1 && (language == "" || isCompiled(language) && (!executed || languageOf(name) != "")) {
			continue
		}
		for _, script := range s.templatesOf(s.loadOrTemplate(source)) {
			found = append(found, script)
			if relative, ok := s.graph.build.relative(name); ok && relative != script.path && !isCompiled(language) {
				s.became[script] = relative
			}
		}
	}
	s.origins[file] = found
	return found
}

// loadOrTemplate allows for a configure or a Makefile.in that the build itself made.
func (s *sources) loadOrTemplate(name string) *script {
	if own := s.load(name, ""); own != nil {
		return own
	}
	if path.Base(name) == "configure" || path.Base(name) == "Makefile.in" {
		return &script{path: name}
	}
	return nil
}

// templatesOf goes on from a generated file that is shipped with the source.
func (s *sources) templatesOf(own *script) []*script {
	if own == nil {
		return nil
	}
	var patterns []string
	switch path.Base(own.path) {
	case "configure":
		patterns = []string{"configure.[ai][cn]", "acinclude.m4", "*/*.m4"}
	case "Makefile.in":
		patterns = []string{"Makefile.am"}
	}
	var found []*script
	for _, pattern := range patterns {
		folder := filepath.Join(s.root, path.Dir(own.path))
		matches, _ := fs.Glob(os.DirFS(folder), pattern)
		for _, match := range matches {
			if template := s.load(path.Join(path.Dir(own.path), match), ""); template != nil {
				found, s.became[template] = append(found, template), own.path
			}
		}
		if len(found) == 0 {
			break
		}
	}
	if len(found) == 0 {
		return []*script{own}
	}
	return found
}

// upstream returns the names in the tree of what a file was made from, nearest first.
func (s *sources) upstream(file int) (names []string) {
	const most = 3000
	g := s.graph
	queue, seenFile, seenProcess := []int{file}, map[int]bool{file: true}, map[int]bool{}
	// What started after the file was made had no part in it.
	finished := 0
	for _, writer := range g.writers[file] {
		for _, access := range g.nodes[writer].Accesses {
			if int(access.File) == file && access.From >= 0 {
				finished = max(finished, int(access.At))
			}
		}
		if len(g.formerly[file]) == 0 {
			finished = max(finished, g.nodes[writer].End)
		}
	}
	add := func(files []int) {
		for _, next := range files {
			if !seenFile[next] && len(seenFile) < most {
				seenFile[next], queue = true, append(queue, next)
			}
		}
	}
	for len(queue) > 0 {
		current := queue[0]
		queue = queue[1:]
		if name, ok := g.build.relative(g.files[current]); ok && current != file &&
			(len(g.writers[current]) == 0 || isIn(path.Base(name), "configure Makefile.in")) {
			names = append(names, name)
			continue
		}
		add(g.formerly[current])
		for _, writer := range g.writers[current] {
			// What a build tool merely moves into place owes nothing to all else that it read.
			if !seenProcess[writer] && len(g.formerly[current]) == 0 && g.nodes[writer].Start <= finished {
				seenProcess[writer] = true
				add(g.nodes[writer].inputs)
			}
		}
	}
	return names
}

// generatedFrom returns the line that a template's line became, if it is still plain.
func (lo *locator) generatedFrom(l *line) *report.Source {
	name := lo.sources.became[l.script]
	data, _ := readFile(filepath.Join(lo.in.First.Tree, name), maxContent)
	for i, text := range strings.Split(string(data), "\n") {
		if strings.TrimSpace(text) == strings.TrimSpace(l.raw) {
			return &report.Source{Path: name, Line: i + 1, Text: text}
		}
	}
	return nil
}
