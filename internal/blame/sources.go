package blame

import (
	"bytes"
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/internal/rules/clues"
	"github.com/sandrepro/sandrepro/internal/tree"
)

// sources finds the files of the source tree that a process ran or read.
type sources struct {
	root  string
	graph *graph
	// loaded holds nil for what is no text file of the source.
	loaded map[string]*script
	// code remembers [sources.runBy] by process, and origins [sources.behind] by file.
	code, origins map[int][]*script
	// became maps a template to the file that was made of it.
	became map[*script]string
}

func newSources(root string, g *graph) *sources {
	return &sources{
		root: root, graph: g, loaded: map[string]*script{},
		code: map[int][]*script{}, origins: map[int][]*script{}, became: map[*script]string{},
	}
}

// load reads a file of the source. Its language is the given one unless its name
// or its first line says otherwise.
func (s *sources) load(name string, fallback clues.Language) *script {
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
func (s *sources) source(file int, fallback clues.Language) *script {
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
	if n.passesOn() {
		return nil
	}
	var code []*script
	language := interpreterOf(n.name)
	if program := s.linkedTo(n.Program); program >= 0 {
		code = s.behind(program, language, true)
		if len(code) > 0 {
			language = code[0].language
		}
	}
	for _, file := range n.inputs {
		switch name := s.graph.files[file]; {
		case name == n.Program || isPipe(name):
		case language == clues.Java && isIn(path.Ext(name), ".class .jar .java"):
			code = append(code, s.behind(file, "", true)...)
		case !isCompiled(language) && s.takesAsCode(n, language, file):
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

// linkedTo returns the file of the trace that a path leads to, through the source's links, or -1.
func (s *sources) linkedTo(seen string) int {
	own := s.graph.file(seen)
	if name, ok := s.graph.build.relative(seen); ok && own >= 0 && len(s.graph.writers[own]) == 0 {
		root, err := filepath.EvalSymlinks(s.root)
		target, _ := filepath.EvalSymlinks(filepath.Join(root, name)) // a failure leaves nothing
		if name, ok := tree.Within(root, target); ok && err == nil {
			if file := s.graph.file(path.Join(s.graph.build.Dir, name)); file >= 0 {
				return file
			}
		}
	}
	return own
}

// takesAsCode tells whether a process that runs a language, or none that is known,
// may run a file that it read.
func (s *sources) takesAsCode(n *node, language clues.Language, file int) bool {
	name, written := s.graph.files[file], len(s.graph.writers[file]) > 0
	switch own := languageOf(name); {
	case language == clues.Awk && written:
		return false // It is a table, as those of config.status are.
	case own == "":
		// make and the shell include any file, where others mostly read data.
		return !written && (language == clues.Make || language == clues.Shell || language != "" && n.names(name))
	case own == language || own == settings || isEntryPoint(name):
		return true
	default:
		return language == "" && !isCompiled(own) && n.names(name)
	}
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
