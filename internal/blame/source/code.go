package source

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/internal/rules/clues"
	"github.com/sandrepro/sandrepro/internal/toolchain"
	"github.com/sandrepro/sandrepro/internal/tree"
)

// largest is the size of the largest file that is taken for code. A configure can have megabytes.
const largest = 8 << 20

type fileKey struct {
	path     string
	language clues.Language
	pristine bool
}

// load returns a text file that the build saw, or nil. It is in the given language, if any.
func (f *Finder) load(seen string, language clues.Language) *file {
	if language != "" {
		if plain := f.load(seen, ""); plain == nil || plain.language == language {
			return plain
		}
	}
	name, inTree := tree.Within(f.Dir, seen)
	if _, known := f.files[fileKey{name, language, false}]; inTree && !known {
		// A script that is run through a link is edited where it lies.
		resolved, _ := tree.Resolve(path.Join(f.source, name)) // the source may lack it
		if target, ok := tree.Within(f.source, resolved); ok && target != name {
			return f.load(path.Join(f.Dir, target), language)
		}
	}
	key := fileKey{name, language, false}
	loaded, known := f.files[key]
	if known || !path.IsAbs(seen) {
		return loaded
	}
	if inTree {
		loaded = f.pristine(name, language)
	}
	if host := f.Real(seen); f.At(seen) != nil || inTree && loaded == nil {
		if made := readText(path.Dir(host), path.Base(host), language); made != nil && (loaded == nil || !slices.Equal(made.lines, loaded.lines)) {
			made.path, made.generated, loaded = name, true, made
		} else if f.files[key] = loaded; loaded == nil && !tree.Exists(host) {
			loaded = f.standIn(seen, language)
		}
	}
	f.files[key] = loaded
	return loaded
}

// standIn returns the original or the template of a script that the build has since removed, or nil.
func (f *Finder) standIn(seen string, language clues.Language) *file {
	name := path.Base(seen)
	if clues.LanguageOf(name, "") == "" && path.Ext(name) != "" {
		return nil
	}
	for _, input := range f.upstream(seen) {
		if base := path.Base(input); input != seen && (base == name || base == name+".in" || base == name+".ac") {
			return f.load(input, language)
		}
	}
	return nil
}

// seen returns a file's path as the build saw it.
func (f *Finder) seen(file *file) string { return tree.From(f.Dir, file.path) }

// pristine returns a text file as the source holds it, or nil.
func (f *Finder) pristine(name string, language clues.Language) *file {
	key := fileKey{name, language, true}
	loaded, known := f.files[key]
	if !known {
		if loaded = readText(f.source, name, language); loaded != nil {
			head := strings.Join(loaded.lines[:min(len(loaded.lines), 5)], "\n")
			loaded.generated = matches(`(?i)generated (?:automatically )?(?:by|using) (?:GNU )?(?:autoconf|automake|aclocal)`, head)
		}
		f.files[key] = loaded
	}
	return loaded
}

func readText(root, name string, language clues.Language) *file {
	// A look at the start spares reading a large program.
	if head := tree.Head(root, name, 1024); head == "" || strings.Contains(head, "\x00") {
		return nil
	}
	text := tree.Head(root, name, largest)
	return newFile(name, cmp.Or(language, clues.LanguageOf(name, text)), text)
}

// filesRead returns the text files that a process read.
func (f *Finder) filesRead(id int) (files []*file) {
	const most = 2000
	for _, seen := range f.reads(id) {
		if read := f.load(seen, ""); read != nil && len(files) < most {
			files = append(files, read)
		}
	}
	return files
}

// language returns the language of the code that a process runs, if that is known.
func (f *Finder) language(id int) clues.Language {
	if script := f.load(f.Nodes[id].Program, ""); script != nil {
		// The kernel hands a script that names no interpreter to the shell.
		return cmp.Or(script.language, clues.Shell)
	}
	return clues.InterpreterOf(f.Nodes[id].Name)
}

// inline returns the script in a shell's arguments.
func (f *Finder) inline(id int) (string, bool) {
	args := f.Nodes[id].Args
	at := slices.IndexFunc(args, func(arg string) bool { return matches(`^-[a-z]*c[a-z]*$`, arg) })
	if at < 1 || at+1 == len(args) || clues.InterpreterOf(f.Nodes[id].Name) != clues.Shell || f.load(f.Nodes[id].Program, "") != nil {
		return "", false
	}
	return args[at+1], true
}

// commandLine returns a process as a makefile would spell it.
func (f *Finder) commandLine(id int) string {
	if script, ok := f.inline(id); ok {
		return script
	}
	return strings.Join(f.Nodes[id].Args, " ")
}

// mainScript returns the script that a shell started with, or nil.
func (f *Finder) mainScript(shell int) *file {
	if script, ok := f.inline(shell); ok {
		return cmp.Or(f.instruction(shell, script), newFile("", clues.Shell, script))
	}
	for _, seen := range append([]string{f.Nodes[shell].Program}, f.reads(shell)...) {
		if script := f.load(seen, clues.Shell); script != nil {
			return script
		}
	}
	return nil
}

// code returns the files whose code a process ran.
func (f *Finder) code(id int) (files []*file) {
	p, language := &f.Nodes[id], f.language(id)
	if language == clues.Shell {
		if script := f.shellScript(id); script != nil {
			files = filter(script.files, func(f *file) bool { return f.path != "" })
		}
		return files
	}
	// What the build compiled may be an interpreter, so the scripts that it read come first.
	var compiled []*file
	for _, seen := range unique(append([]string{p.Program}, f.reads(id)...)) {
		seen = pattern(`__pycache__/(\w+)\..*pyc$`).ReplaceAllString(seen, "$1.py")
		read := f.load(seen, "")
		named := slices.ContainsFunc(p.Args[:min(len(p.Args), 4)], func(arg string) bool { return path.Base(arg) == path.Base(seen) })
		switch {
		case read == nil && (seen == p.Program || matches(`\.so[.\d]*$`, seen) || language == clues.Java && oneOf(path.Ext(seen), ".class .jar")):
			compiled = append(compiled, f.compiledFrom(seen)...)
		case read == nil:
		case language == clues.Make, language != "" && read.language == "" && named && len(files) == 0:
			files = append(files, f.load(seen, language))
		case language != "" && read.language == language && (path.Ext(seen) != ".java" || named):
			files = append(files, read)
		case language == "" && read.language != "" && !oneOf(string(read.language), "c go rust shell make") && !f.Nodes[id].Is(toolchain.Compiler):
			files = append(files, read) // A tool of the system may be written in anything.
		}
	}
	return unique(append(files, compiled...))
}

// compiledFrom returns the sources of a program that the build made.
func (f *Finder) compiledFrom(program string) (files []*file) {
	for _, seen := range f.upstream(program) {
		if isCompiled(clues.LanguageOf(seen, "")) {
			if source := f.load(seen, ""); source != nil {
				files = append(files, source)
			}
		}
	}
	return files
}

// data returns the project's text files that a process read and that are in no known
// language, as a formatter's or a database's input is.
func (f *Finder) data(id int) (files []*file) {
	paths := f.reads(id)
	for _, input := range f.Nodes[id].Inputs {
		// An earlier run may have left a part of its input behind, as a schema is left in a database.
		if len(input.Writers) > 0 && f.Nodes[input.Writers[0]].Name == f.Nodes[id].Name {
			paths = append(paths, f.reads(input.Writers[0])...)
		}
	}
	for _, seen := range unique(paths) {
		if read := f.load(seen, ""); read != nil && read.language == "" && !path.IsAbs(read.path) {
			files = append(files, f.load(seen, clues.Other))
		}
	}
	return files
}
