package source

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/internal/rules"
	"github.com/sandrepro/sandrepro/internal/rules/clues"
	"github.com/sandrepro/sandrepro/internal/toolchain"
)

// fault is a part of a command that may stand apart from the line which runs it.
type fault struct {
	// find returns the text at fault on a line, if there is any. It is nil if there is no such part.
	find func(position) string
	// isOption is set for an option, which may come from any ancestor, or by make's own rules.
	isOption bool
	// beside, if set, tells how much of the text beside the leak a line spells.
	beside func(position) int
}

// driver returns the compiler whose stage a process is, or else the process.
func (f *Finder) driver(id int) int {
	for f.Nodes[id].Caller >= 0 && toolchain.Is(f.Nodes[id].Name, toolchain.Stage) && toolchain.Is(f.Nodes[f.Nodes[id].Caller].Name, toolchain.Compiler|toolchain.Stage) {
		id = f.Nodes[id].Caller
	}
	return id
}

// knownTool tells whether a process is known to leak whatever its input says, and by which option.
func (f *Finder) knownTool(id int, q Query) (option fault, known bool) {
	// These run the project's settings or macros, which may ask for what leaked.
	const programmable = `^(?:sphinx|doxygen|.*tex$|.*roff$|ascii|xsltproc|makeinfo|setup.py|pip|build|pyproject|_in_process|make$|R$|.?awk$|python)`
	n := &f.Nodes[id]
	name, args := n.Name, strings.Join(append([]string{""}, n.Arguments()...), " ")
	if module := pattern(`^(?: -\w+)* -m ?(\S+)`).FindStringSubmatch(args); module != nil && name == "python" {
		name = module[1]
	}
	for _, command := range rules.Clues(q.Cause).Commands {
		switch {
		case !slices.Contains(command.Programs, name) || command.Args != "" && !matches(command.Args, args):
		case command.Option != "" && q.fits(command.Reader):
			return fault{find: func(p position) string { return pattern(command.Option).FindString(p.String()) }, isOption: true}, true
		case !toolchain.Is(name, toolchain.Compiler) || !command.Weak && q.fits(command.Reader):
			known = known || !matches(programmable, name) && len(f.compiledFrom(n.Program)) == 0 && f.load(n.Program, "") == nil
		}
	}
	return fault{}, known
}

// caller returns the line that holds what is at fault in a process's command, or else the line
// that ran it. The latter is observed only if the process needs nothing but that to leak.
func (f *Finder) caller(ctx context.Context, id int, fault fault, suffices bool) (ran Answer) {
	var names []string
	nearest := true
	for s := range f.starts(id) {
		if fault.find != nil {
			var held Answer
			if held, names = f.holder(ctx, s, fault, names); held.Source != nil {
				return held
			}
		}
		if ran.Source == nil {
			ran = f.runner(ctx, s)
			ran.Observed = ran.Observed && nearest && suffices && !fault.isOption
			nearest = nearest && !slices.ContainsFunc(s.files, func(code *file) bool { return !code.generated && code.language != clues.Other })
		}
		if ran.Source != nil && !fault.isOption {
			break
		}
	}
	return ran
}

// runner returns the line of a statement on which a process's own command stands.
func (f *Finder) runner(ctx context.Context, s start) Answer {
	if len(s.choices) == 0 {
		return Answer{}
	}
	programs := filter(s.chain, func(id int) bool { _, inline := f.inline(id); return !inline })
	// Each tool between the line and the process may have chosen its arguments, as dh does.
	direct := len(programs) < 2 || len(programs) == 2 && f.onlyLaunches(programs[1])
	direct = direct && !strings.HasPrefix(f.Nodes[s.chain[0]].Name, "dh_")
	var lines []position
	key := ""
	for _, statement := range s.choices {
		line, name := f.commandIn(statement, s, programs)
		lines, key = append(lines, line...), cmp.Or(key, name)
	}
	if lines = unique(lines); len(lines) > 1 && lines[0].language == clues.Make {
		lines = f.inTurn(f.inForce(ctx, s.process, lines), s.process, s.chain[len(s.chain)-1])
	}
	alone := len(lines) == 1 || lines[0].statement()[0] == lines[len(lines)-1].statement()[0]
	return f.answer(lines[0], key, alone && s.spelled && direct)
}

// onlyLaunches tells whether a process leaves the project nothing to change but its command, as
// xargs does, or an installed shell script that calls date.
func (f *Finder) onlyLaunches(id int) bool {
	n := &f.Nodes[id]
	_, own := f.Owned(n.Program)
	return oneOf(n.Name, "xargs find env tar fakeroot timeout nice ccache") || !own && toolchain.Is(n.Interpreter, toolchain.Shell) && len(n.Sources) < 2
}

// commandIn returns the lines of a statement that name the innermost of some programs. In a
// makefile a variable may hold that part of the command, as DATE = `date` does.
func (f *Finder) commandIn(statement []position, s start, programs []int) ([]position, string) {
	for _, id := range programs {
		name := `(?:^|[^\w.$%{-]|^\s*[@-]+)` + f.spellings(id) + `(?:$|[\s"'\x60|;&<>),\\\]}])`
		lines := filter(statement, func(p position) bool { return matches(name, p.String()) })
		if statement[0].language != clues.Make && len(lines) > 0 {
			return lines[:1], f.Nodes[id].Name
		}
		if len(lines) == 0 && statement[0].language == clues.Make {
			lines, _ = reach(statement, nil, s.files)
			lines = filter(lines, func(p position) bool {
				// A variable that only names the program, or gives make its output, does not run it here.
				return matches(name, p.String()) && !matches(`^[^=\t]*=\s*(?:\S*/)?`+f.spellings(id)+`\b[^|;&]*$|[^$]\$[({]shell\s+`+f.spellings(id), p.String())
			})
		}
		if lines, _ = f.mostLike(lines, id); len(lines) > 0 {
			return lines, f.Nodes[id].Name
		}
	}
	return statement[:1], ""
}

// holder returns the line that holds a fault, among a statement and the assignments on which it
// draws. Those include the variables in names, which a make below used, and which it adds to.
func (f *Finder) holder(ctx context.Context, s start, fault fault, names []string) (Answer, []string) {
	isMake := f.language(s.process) == clues.Make && s.files[0].language == clues.Make
	holding := func(lines []position) []position {
		return filter(lines, func(p position) bool { return fault.find(p) != "" && (!isMake || !f.isOverridden(s.process, p)) })
	}
	lines, names := reach(slices.Concat(s.choices...), names, s.files)
	lines, sure := holding(lines), s.spelled
	switch {
	case len(lines) > 0 || !fault.isOption:
	case isMake:
		// make's own rules use these.
		lines, names = reach(nil, append(names, "CC", "CXX", "CFLAGS", "CXXFLAGS", "CPPFLAGS", "LDFLAGS", "FFLAGS"), s.files)
		lines, sure = holding(lines), len(s.chain) < 3
	case s.files[0].language != clues.Shell:
		for _, code := range filter(s.files, func(code *file) bool { return code.language != clues.Other }) {
			lines, sure = append(lines, code.places(func(p position) bool { return fault.find(p) != "" })...), false
		}
	}
	command := " " + strings.Join(f.Nodes[s.chain[0]].Args, " ")
	lines = filter(lines, func(p position) bool {
		// A variable that holds an option which the command lacks was not used for it.
		options := pattern(`[\s"'=]-[OWfmg][\w+-]*`).FindAllString(p.String(), -1)
		return p.defined() == "" || !slices.ContainsFunc(options, func(option string) bool { return !strings.Contains(command, " "+option[1:]) })
	})
	if fault.beside != nil {
		lines, _ = best(lines, fault.beside)
	}
	if len(lines) > 1 && isMake {
		lines = f.inForce(ctx, s.process, lines)
	}
	for _, line := range lines {
		if a := f.answer(line, fault.find(line), sure && line.file == lines[len(lines)-1].file); a.Source != nil {
			return a, names
		}
	}
	if len(lines) > 0 && fault.isOption {
		return f.compilerMacro(lines[0]), names
	}
	return Answer{}, names
}
