package source

import (
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/internal/rules/clues"
	"github.com/sandrepro/sandrepro/internal/toolchain"
)

// start is how the code of one ancestor started a process, directly or not.
type start struct {
	process int
	files   []*file
	// choices holds the statements that fit equally well.
	choices [][]position
	// spelled is set if they spell out something of what was started.
	spelled bool
	// chain leads from the process up to the ancestor's child.
	chain []int
}

// starts goes up through those ancestors of a process that run code from files.
func (f *Finder) starts(id int) iter.Seq[start] {
	return func(yield func(start) bool) {
		for chain := []int{id}; f.Nodes[id].Caller >= 0; chain = append(chain, id) {
			child := id
			id = f.Nodes[id].Caller
			s := start{process: id, files: f.code(id), chain: chain}
			switch language := f.language(id); {
			case language == clues.Shell && len(s.files) > 0:
				f.startByShell(&s, child)
			case language == clues.Make:
				s.choices, s.spelled = f.makeLines(s.files, child)
			case language != clues.Shell:
				s.files = slices.Concat(s.files, f.directives(id))
				f.startByName(&s)
			}
			if len(s.files) > 0 && !yield(s) {
				return
			}
			if s.files = f.generatorCode(id); len(s.files) > 0 {
				if f.startByName(&s); !yield(s) {
					return
				}
			}
		}
	}
}

func (f *Finder) startByShell(s *start, child int) {
	commands, spelled := f.shellLines(f.shellScript(s.process), s.process, child)
	if len(commands) == 0 {
		f.startByName(s) // It may stand in a string for eval or trap, or the script could not be parsed.
		s.spelled = s.spelled && s.files[0].syntax() == nil
		return
	}
	s.spelled = spelled
	seen := map[position]bool{}
	for _, c := range commands {
		if c.path != "" && !seen[c.position] {
			seen[c.position] = true
			s.choices = append(s.choices, c.through(c.last))
		}
	}
}

// startByName is for a language that is not parsed. It looks for the innermost program of
// the chain whose name stands where a command can.
func (f *Finder) startByName(s *start) {
	const before = `(?:["'\x60|;&=]|\b(?:COMMAND|exec|qx.|generate)\s*|\$\(|%x.|(?i:system|exec_program|syscmd)\s*\(\[?)\s*(?:[\w./${}-]*/)?`
	s.choices, s.spelled = nil, false
	for _, id := range s.chain {
		if _, inline := f.inline(id); inline && id != s.chain[0] {
			continue
		}
		name := before + f.spellings(id) + `(?:$|[\s"'\x60|;&<>)}\\])`
		var lines []position
		for _, file := range s.files {
			lines = append(lines, file.places(func(p position) bool { return matches(name, p.String()) })...)
		}
		if lines, s.spelled = f.mostLike(lines, id); len(lines) > 0 {
			for _, line := range f.inTurn(lines, s.process, id) {
				s.choices = append(s.choices, filter(line.statement(), func(p position) bool { return p.line >= line.line }))
			}
			return
		}
	}
}

// spellings returns an expression for the names by which a line may call a process's program.
func (f *Finder) spellings(id int) string {
	if _, inline := f.inline(id); inline {
		return literal(path.Base(f.words(id)[0]))
	}
	return `(?:` + literal(f.Nodes[id].Name) + `|` + literal(path.Base(f.Nodes[id].Program)) + `)`
}

// words returns a process's arguments, or those in a shell's inline script. There is at least one.
func (f *Finder) words(id int) []string {
	words := f.Nodes[id].Args
	if script, inline := f.inline(id); inline {
		words = strings.Fields(script)
	}
	if len(words) == 0 {
		return []string{f.Nodes[id].Program}
	}
	return words
}

// mostLike returns the lines that spell most of a process's arguments and fewest options
// that it lacks, and whether they spell enough to be no mere mention of the program.
func (f *Finder) mostLike(lines []position, id int) ([]position, bool) {
	args := f.words(id)[1:]
	all := strings.Join(args, " ")
	whole := `(?:["'\x60/|]|\bCOMMAND\s|\bexec\s|\()\s*` + f.spellings(id) + `\s*(?:$|["'\x60|)\]]|\s[-+$%{<>A-Z\d])`
	const base = 1000
	lines, top := best(lines, func(p position) (most int) {
		text := joined(filter(p.statement(), func(other position) bool { return other.line >= p.line }))
		for _, at := range pattern(f.spellings(id)).FindAllStringIndex(text, 20) {
			rest := text[at[1]:]
			spelled := filter(args, func(arg string) bool { return strings.Contains(squeezed(rest), squeezed(path.Base(arg))) })
			options := pattern(`[\s"'][-+][\w%-]+`).FindAllString(pattern(`^[^|;&)\x60]*`).FindString(rest), 20)
			lacking := filter(options, func(option string) bool { return !strings.Contains(all, option[1:]) })
			most = max(most, base+2*len(spelled)-3*len(lacking)+count(matches(whole, p.String())))
		}
		return most
	})
	return lines, top > base
}

// inTurn chooses among like lines of one file by counting, if they started as many like processes.
func (f *Finder) inTurn(lines []position, ancestor, id int) []position {
	if len(lines) < 2 || lines[0].file != lines[len(lines)-1].file {
		return lines
	}
	like := filter(f.step(ancestor), func(other int) bool { return slices.Equal(f.Nodes[other].Args, f.Nodes[id].Args) })
	if slices.Sort(like); len(like) != len(lines) {
		return lines
	}
	return []position{lines[slices.Index(like, id)]}
}

// directives returns the files that tell a process to start programs and are not its code:
// package.json, Go's generate lines, or a document with commands in it.
func (f *Finder) directives(id int) []*file {
	if f.Nodes[id].Name == "go" {
		return filter(f.filesRead(id), func(read *file) bool { return strings.Contains(read.text(), "//go:generate") })
	}
	if language := f.language(id); language != "" && language != clues.JavaScript || matches(`^(?:dh|dpkg)`, f.Nodes[id].Name) {
		return nil
	}
	return f.data(id)
}

// generatorCode returns the code from which CMake, Meson or the like wrote what make or ninja read.
func (f *Finder) generatorCode(id int) (files []*file) {
	if !toolchain.Is(f.Nodes[id].Name, toolchain.Incremental) {
		return nil
	}
	var generators []int
	for _, seen := range f.reads(id) {
		if name := path.Base(seen); oneOf(name, "Makefile build.make build.ninja") && f.At(seen) != nil {
			generators = append(generators, f.At(seen).Writers...)
		}
	}
	for _, generator := range unique(generators) {
		if f.language(generator) != clues.Shell {
			files = append(files, filter(f.code(generator), func(code *file) bool { return !code.generated })...)
		}
	}
	return unique(files)
}
