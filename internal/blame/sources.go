package blame

import (
	"bytes"
	"cmp"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/variations"
)

// sources finds the files of the source tree that a process ran or read.
type sources struct {
	root  string
	graph *graph
	// loaded holds nil for what is no text file of the source.
	loaded  map[string]*script
	code    map[int][]*script
	origins map[int][]*script
	// became maps a template to the file that was made of it.
	became map[*script]string
}

func newSources(root string, g *graph) *sources {
	return &sources{root, g, map[string]*script{}, map[int][]*script{}, map[int][]*script{}, map[*script]string{}}
}

// load reads a file of the source. Its language is the given one unless its name
// or its first line says otherwise.
func (s *sources) load(name string, fallback variations.Language) *script {
	const largest = 1 << 20
	key := name + "\x00" + string(cmp.Or(languageOf(name), fallback))
	if loaded, ok := s.loaded[key]; ok {
		return loaded
	}
	s.loaded[key] = nil
	data, ok := readFile(filepath.Join(s.root, name), largest)
	if !ok || !filepath.IsLocal(name) || bytes.IndexByte(data, 0) >= 0 {
		return nil
	}
	language := languageOf(name)
	if first, _, _ := bytes.Cut(data, []byte("\n")); bytes.HasPrefix(first, []byte("#!")) {
		for _, word := range identifiers(string(first)) {
			language = cmp.Or(interpreterOf(strings.TrimRight(word, "0123456789")), language)
		}
	}
	s.loaded[key] = newScript(name, cmp.Or(language, fallback), string(data))
	return s.loaded[key]
}

// source returns a file of the trace as it was in the source, or nil.
func (s *sources) source(file int, fallback variations.Language) *script {
	if name, ok := s.graph.build.relative(s.graph.files[file]); ok {
		return s.load(name, fallback)
	}
	return nil
}

// runBy returns the files, as a maintainer edits them, whose code a process ran.
func (s *sources) runBy(id int) []*script {
	if code, ok := s.code[id]; ok {
		return code
	}
	n := &s.graph.nodes[id]
	if isIn(n.name, movers) || isIn(n.name, stages) {
		return nil
	}
	var code []*script
	language := interpreterOf(n.name)
	if program := s.graph.file(n.Program); program >= 0 {
		code = s.behind(program, language, true)
		if len(code) > 0 {
			language = code[0].language
		}
	}
	for _, file := range n.inputs {
		name := s.graph.files[file]
		own := languageOf(name)
		switch {
		case name == n.Program || isPipe(name) || isCompiled(language) && language != variations.Java:
		case language == variations.Awk && len(s.graph.writers[file]) > 0: // It is a table, as those of config.status are.
		case language == variations.Java:
			if isIn(path.Ext(name), ".class .jar .java") {
				code = append(code, s.behind(file, "", true)...)
			}
		case own == "" && len(s.graph.writers[file]) == 0 && s.mayRun(n, language, name),
			own != "" && (own == language || own == settings || isEntryPoint(name) || language == "" && !isCompiled(own) && n.names(name)):
			code = append(code, s.behind(file, language, false)...)
		}
	}
	seen := map[*script]bool{}
	code = slices.DeleteFunc(code, func(script *script) bool {
		repeated := seen[script]
		seen[script] = true
		return repeated
	})
	s.code[id] = code
	return code
}

// mayRun tells whether an interpreter may take a file with no telling name as code.
// make and the shell include any file, where others mostly read data.
func (s *sources) mayRun(n *node, language variations.Language, name string) bool {
	return language == variations.Make || language == variations.Shell || language != "" && n.names(name)
}

// names tells whether a file is among a process's first arguments.
func (n *node) names(file string) bool {
	return slices.ContainsFunc(n.Args[:min(len(n.Args), 4)], func(arg string) bool { return path.Base(arg) == path.Base(file) })
}

// isEntryPoint tells the files that build tools run without being told to.
func isEntryPoint(file string) bool {
	name := path.Base(file)
	return isIn(name, "package.json setup.py conf.py SConstruct wscript Rakefile gulpfile.js Gruntfile.js") || strings.Contains(name, ".config.")
}

// behind returns what a maintainer edits to change a script or a program.
func (s *sources) behind(file int, language variations.Language, executed bool) []*script {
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

// readBy returns the text files of the source that a process read, while room lasts.
func (s *sources) readBy(id int, room *int) (read []*script) {
	for _, file := range s.graph.nodes[id].inputs {
		if *room <= 0 {
			break
		}
		if len(s.graph.writers[file]) > 0 {
			continue
		}
		*room -= 100
		if script := s.source(file, ""); script != nil && !isIn(path.Base(script.path), "configure Makefile.in") {
			read, *room = append(read, script), *room-script.size
		}
	}
	return read
}
