package source

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// shellCommand is a simple command of a script, at one of the points where it may run.
type shellCommand struct {
	position
	// last is the line on which its statement ends.
	last int
	// program is the name of what it runs, or empty where a variable holds that.
	program, variable string
	args, output      outline
	// loop and loopEnd are the positions of the first command and past the last of the
	// outermost loop or pipeline around it, within which commands start in any order.
	loop, loopEnd int
}

// parseShell returns nil for what is no shell script.
func (f *file) parseShell() *syntax.File {
	for _, variant := range []syntax.LangVariant{syntax.LangBash, syntax.LangPOSIX} {
		if script, err := syntax.NewParser(syntax.Variant(variant), syntax.KeepComments(true)).Parse(strings.NewReader(f.text()), ""); err == nil {
			return script
		}
	}
	return nil
}

// unroller lists a script's commands in the order in which they would start, with
// functions and sourced files put in where they are called.
type unroller struct {
	// read holds the files that the shell opened, among which are those that it sourced.
	read      []*file
	functions map[string]function
	running   map[syntax.Node]bool
	commands  []*shellCommand
	files     []*file
}

type function struct {
	file *file
	body *syntax.Stmt
}

func unroll(script *file, read []*file) *unroller {
	u := &unroller{read: read, functions: map[string]function{}, running: map[syntax.Node]bool{}}
	u.include(script)
	return u
}

func (u *unroller) include(f *file) {
	if slices.Contains(u.files, f) {
		return
	}
	if u.files = append(u.files, f); f.syntax() != nil {
		u.walk(f, f.syntax())
	}
}

func (u *unroller) walk(f *file, root syntax.Node) {
	const most = 200_000 // calls within calls multiply
	if u.running[root] || len(u.commands) > most {
		return
	}
	u.running[root] = true
	defer delete(u.running, root)
	syntax.Walk(root, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.FuncDecl:
			if node.Name != nil {
				u.functions[node.Name.Value] = function{f, node.Body}
			}
			return false
		case *syntax.ForClause, *syntax.WhileClause:
			return u.unordered(f, node, root)
		case *syntax.BinaryCmd:
			return node.Op != syntax.Pipe || u.unordered(f, node, root)
		case *syntax.Stmt:
			if call, ok := node.Cmd.(*syntax.CallExpr); ok {
				u.call(f, node, call)
				return false
			}
		}
		return true
	})
}

// unordered walks a loop or a pipeline, and tells whether the caller has to instead.
func (u *unroller) unordered(f *file, node, root syntax.Node) bool {
	if node == root {
		return true
	}
	first := len(u.commands)
	u.walk(f, node)
	for _, command := range u.commands[first:] {
		command.loop, command.loopEnd = first, len(u.commands)
	}
	return false
}

func (u *unroller) call(f *file, statement *syntax.Stmt, call *syntax.CallExpr) {
	u.walk(f, call) // Its substitutions run first.
	command := &shellCommand{position: position{f, int(statement.Pos().Line())}, last: int(statement.End().Line())}
	for _, redirect := range statement.Redirs {
		u.walk(f, redirect)
		if (redirect.Op == syntax.RdrOut || redirect.Op == syntax.AppOut) && redirect.N == nil {
			command.output = newOutline(gap + path.Base(spelling(redirect.Word.Parts)))
		}
	}
	words := call.Args
	for len(words) > 1 && oneOf(words[0].Lit(), "exec command time") {
		words = words[1:]
	}
	if len(words) == 0 {
		return
	}
	var args strings.Builder
	for _, word := range words[1:] {
		args.WriteString(spelling(word.Parts))
	}
	command.line = int(words[0].Pos().Line())
	if command.line < 1 || command.line > len(f.lines) {
		return // The parser gives up counting in a very long script.
	}
	name := path.Base(spelling(words[0].Parts))
	switch called, isFunction := u.functions[name]; {
	case isFunction:
		u.walk(called.file, called.body)
	case name == "." || name == "source":
		for _, read := range u.read {
			if newOutline(path.Base(args.String())).fits(path.Base(read.path)) {
				u.include(read)
			}
		}
	case name == "eval" || strings.Contains(name, gap):
		command.variable, command.args = strings.ToLower(strings.Join(command.used(), " ")), newOutline(gap+args.String())
		u.commands = append(u.commands, command)
	case !oneOf(name, ": echo printf test [ cd set shift exit return break continue read unset trap umask pwd true false wait"):
		command.program, command.args = name, newOutline(args.String())
		u.commands = append(u.commands, command)
	}
}

// spelling returns what is known of a word before the script runs, squeezed.
func spelling(parts []syntax.WordPart) string {
	var text strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			text.WriteString(pattern(`^~|[^/=]*[*?[{].*`).ReplaceAllString(part.Value, gap))
		case *syntax.SglQuoted:
			if part.Dollar {
				text.WriteString(gap)
			} else {
				text.WriteString(part.Value)
			}
		case *syntax.DblQuoted:
			text.WriteString(spelling(part.Parts))
		default:
			text.WriteString(gap)
		}
	}
	return squeezed(text.String())
}
