package source

import (
	"context"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/sandrepro/sandrepro/internal/replay"
	"github.com/sandrepro/sandrepro/internal/toolchain"
)

// makeCommand is a line of a recipe, or a call of $(shell).
type makeCommand struct {
	lines []position
	text  outline
	// targets and prerequisites are those of a recipe's rule.
	targets, prerequisites []string
}

// makeCommands returns all that a makefile may start.
func (f *file) makeCommands() []*makeCommand {
	if f.commands != nil {
		return f.commands
	}
	var rule *makeCommand
	add := func(lines []position, text string, rule makeCommand) {
		rule.lines, rule.text = lines, newOutline(squeezed(withGaps(strings.TrimLeft(text, "@+- \t"))))
		f.commands = append(f.commands, &rule)
	}
	for n := 1; n <= len(f.code()); {
		lines := position{f, n}.statement()
		n = lines[len(lines)-1].line + 1
		text := joined(lines)
		for i, line := range lines {
			for _, at := range pattern(`\$[({]shell\s|^[^=\t]+!=`).FindAllStringIndex(line.String(), -1) {
				rest := joined(lines[i:])[at[1]:]
				add(lines[i:], rest[:closing(rest)], makeCommand{})
			}
		}
		head, tail, isRule := strings.Cut(withGaps(text), ":")
		switch {
		case matches(`^\s*(?:$|(?:ifn?(?:eq|def)|else|endif)\b)`, text):
		case rule != nil && text[0] == '\t':
			if last := lines[len(lines)-1]; last.String() != last.lines[last.line-1] {
				text += gap // The shell gets a recipe's comment too.
			}
			add(lines, text, *rule)
		case isRule && lines[0].defined() == "":
			prerequisites, _, inline := strings.Cut(strings.TrimPrefix(tail, ":"), ";")
			rule = &makeCommand{targets: strings.Fields(head), prerequisites: strings.Fields(prerequisites)}
			if _, recipe, _ := strings.Cut(text, ";"); inline {
				add(lines, recipe, *rule)
			}
		default:
			rule = nil
		}
	}
	return f.commands
}

// closing returns the index of the bracket that closes one which was opened before a text, or its length.
func closing(text string) int {
	depth := 0
	for i, c := range text {
		switch c {
		case '(', '{':
			depth++
		case ')', '}':
			if depth--; depth < 0 {
				return i
			}
		}
	}
	return len(text)
}

// withGaps puts a gap for all that make expands, and for what configure puts in.
func withGaps(text string) string {
	var out strings.Builder
	for {
		before, rest, _ := strings.Cut(text, "$")
		out.WriteString(before)
		if rest == "" {
			return pattern(`@\w+@`).ReplaceAllString(out.String(), gap)
		}
		mark, length := gap, 1
		switch rest[0] {
		case '$':
			mark = "$"
		case '(', '{':
			length = min(len(rest), closing(rest[1:])+2)
		}
		out.WriteString(mark)
		text = rest[length:]
	}
}

// makeLines returns the commands of the makefiles that fit a child of make best, and
// whether anything of the child is spelled out there.
func (f *Finder) makeLines(makefiles []*file, child int) (found [][]position, spelled bool) {
	command := squeezed(f.commandLine(child))
	// A script is recorded with the folder in which it was found.
	short := strings.TrimPrefix(command, squeezed(path.Dir(f.Nodes[child].Program))+"/")
	var all []*makeCommand
	for _, makefile := range makefiles {
		all = append(all, filter(makefile.makeCommands(), func(c *makeCommand) bool { return c.text.fits(command) || c.text.fits(short) })...)
	}
	all, top := best(all, func(c *makeCommand) int {
		lines, variables := reach(c.lines, nil, makefiles)
		var words []string
		for _, line := range lines {
			_, value, _ := strings.Cut(line.String(), "=")
			words = append(words, strings.Fields(strings.ReplaceAll(withGaps(value), gap, " "))...)
		}
		// A word that the recipe spells itself counts once.
		own := strings.Join(c.text, gap)
		words = filter(unique(words), func(word string) bool {
			return strings.Contains(command, squeezed(word)) && !strings.Contains(own, squeezed(word))
		})
		if c.text.known() == 0 && !f.isProgramOf(child, slices.Concat(words, variables)) {
			return -1 // Such a line fits all, even what one of make's own rules started.
		}
		return c.text.known() + len(strings.Join(words, ""))
	})
	if len(all) > 1 {
		names := f.filesUsed(child)
		all, _ = best(all, func(c *makeCommand) int { return 2*fitOf(c.targets, names) + fitOf(c.prerequisites, names) })
	}
	for _, c := range all {
		found = append(found, c.lines)
	}
	return found, top > 1
}

// isProgramOf tells whether one of some words or variables stands for the program that a process runs.
func (f *Finder) isProgramOf(id int, words []string) bool {
	program := path.Base(f.words(id)[0])
	return slices.ContainsFunc(words, func(word string) bool {
		return strings.EqualFold(path.Base(word), program) || oneOf(word, "CC CXX") && toolchain.Is(program, toolchain.CDriver)
	})
}

// fitOf tells how much of one of some files' names a rule's list spells out.
func fitOf(list, names []string) (most int) {
	for _, word := range list {
		o := newOutline(strings.ReplaceAll(path.Base(word), "%", gap))
		if slices.ContainsFunc(names, o.fits) {
			most = max(most, o.known())
		}
	}
	return most
}

// isOverridden tells whether a line sets a variable that make was given on its command line, or a make above it.
func (f *Finder) isOverridden(process int, p position) bool {
	head, own := p.statement()[0], &f.Nodes[process]
	given := slices.Concat(own.Args, filter(own.Env, func(entry string) bool { return strings.HasPrefix(entry, "MAKEFLAGS=") }))
	return head.defined() != "" && !strings.Contains(head.String(), "override") && strings.Contains(strings.Join(given, " "), " "+head.defined()+"=")
}

// inForce asks make which of several assignments it used, since others may stand in a
// branch that was not taken, or be overridden. It returns them all if make cannot tell.
func (f *Finder) inForce(ctx context.Context, process int, lines []position) []position {
	origins, asked := f.databases[process]
	if !asked {
		// With -q, make stops at the first goal that is not up to date, and runs nothing for it.
		args := slices.Insert(slices.Clone(f.Nodes[process].Args), 1, "-pq", ".no-such-goal")
		args[0] = f.Nodes[process].Program
		output := ""
		if result, err := f.replay(ctx, replay.Step{Process: process, Args: args, Env: []string{"LC_ALL=C"}}); err == nil {
			output = string(result.Stdout)
		}
		origins = map[string]assignment{}
		for _, m := range pattern(`(?m)^# .* \(from '(.*)', line (\d+)\)\n(?:define )?([\w.-]+)(?: :?= |\n)(.*)`).FindAllStringSubmatch(output, -1) {
			line, _ := strconv.Atoi(m[2]) // It is all digits.
			origins[m[3]] = assignment{path.Base(m[1]), line, m[4]}
		}
		f.databases[process] = origins
	}
	if len(origins) == 0 {
		return lines
	}
	lines, _ = best(lines, func(p position) int {
		statement := p.statement()
		name := statement[0].defined()
		_, value, _ := strings.Cut(joined(statement), "=")
		switch last, set := origins[name]; {
		case name == "" || last.file == path.Base(p.path) && last.line == statement[0].line:
			return 2
		case set && newOutline(gap+squeezed(withGaps(value))+gap).fits(squeezed(last.value)):
			return 1 // A later line added to it.
		default:
			return 0
		}
	})
	return lines
}

// assignment is make's account of the last line that set a variable, and of its value.
type assignment struct {
	file  string
	line  int
	value string
}
