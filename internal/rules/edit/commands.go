package edit

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/sandrepro/sandrepro/internal/rules/clues"
)

// Commands returns the commands that a statement runs: a shell's, a recipe's, those in
// backquotes or strings of other languages, and those that CMake and Meson list word by word.
func (f *File) Commands(statement Span) []Command {
	var found []Command
	switch f.Language {
	case clues.Shell:
		var ok bool
		if found, ok = f.parse(f.All(), []byte(f.Text), Command{Span: statement}); !ok {
			// Macros of autoconf are no shell, but most lines among them are.
			if found, ok = f.parse(statement, []byte(f.In(statement)), Command{}); !ok {
				found = f.substituted(statement, []byte(f.In(statement)))
			}
		}
		found = append(found, f.inline(found)...)
	case clues.Make:
		found = f.inMakefile(statement)
	case clues.Perl, clues.Ruby, clues.PHP:
		found = append(f.substituted(statement, []byte(f.In(statement))), f.inStrings(statement)...)
	default:
		found = append(f.listed(statement), f.inStrings(statement)...)
	}
	return slices.DeleteFunc(found, func(c Command) bool { return !c.overlaps(statement) })
}

// parse reads shell text that stands for a span, byte for byte. Each command starts as a copy
// of like, whose Span, if it has one, is where they are wanted.
func (f *File) parse(at Span, text []byte, like Command) ([]Command, bool) {
	script, known := f.scripts[string(text)]
	if !known {
		var err error
		plain := bytes.Replace(text, []byte(byteOrderMark), []byte("   "), 1)
		if script, err = syntax.NewParser(syntax.RecoverErrors(3)).Parse(bytes.NewReader(plain), ""); err != nil {
			script = nil
		}
		f.scripts[string(text)] = script
	}
	if script == nil {
		return nil, false
	}
	span := func(n syntax.Node) Span {
		// The parser makes up the end of what the text leaves open.
		end := len(text)
		if n.End().IsValid() {
			end = min(end, int(n.End().Offset()))
		}
		return Span{at.Start + min(int(n.Pos().Offset()), end), at.Start + end}
	}
	var found []Command
	var above []syntax.Node
	syntax.Walk(script, func(n syntax.Node) bool {
		if n == nil {
			above = above[:len(above)-1]
			return true
		}
		if call, ok := n.(*syntax.CallExpr); ok && len(call.Args) > 0 && (like.Span == Span{} || like.overlaps(span(call))) {
			c := like
			c.file, c.Span = f, span(call)
			for _, word := range call.Args {
				c.Words = append(c.Words, Word{span(word), unquote(f.In(span(word)))})
			}
			c.settle(above, span)
			found = append(found, c.unwrapped())
		}
		above = append(above, n)
		return true
	})
	return found, true
}

// settle fills in what the nodes above a command tell of it.
func (c *Command) settle(above []syntax.Node, span func(syntax.Node) Span) {
	c.leads, c.Pipeline = true, c.Span
	inPipeline, own := true, true
	for i, n := range slices.Backward(above) {
		switch n := n.(type) {
		case *syntax.Stmt:
			for _, r := range n.Redirs {
				if own && (r.Op == syntax.RdrOut || r.Op == syntax.AppOut) && (r.N == nil || r.N.Value == "1") {
					c.Target, c.Appends = span(r.Word), r.Op == syntax.AppOut
				}
				if own {
					c.Pipeline.End = max(c.Pipeline.End, span(r).End)
				}
			}
			own = false
		case *syntax.BinaryCmd:
			first := span(n.X).End >= c.End
			piped := n.Op == syntax.Pipe || n.Op == syntax.PipeAll
			if inPipeline = inPipeline && piped; inPipeline {
				c.Piped, c.Pipeline = c.Piped || first, span(n)
			}
			c.leads = c.leads && first && n.Op == syntax.OrStmt
		case *syntax.CmdSubst:
			c.leads = c.leads && len(n.Stmts) == 1
			c.Output = span(n)
			c.bare = c.bare || slices.ContainsFunc(above[:i+1], func(n syntax.Node) bool {
				outer, ok := n.(*syntax.CmdSubst)
				return ok && outer.Backquotes
			})
			return
		case *syntax.File:
			c.leads = c.leads && len(n.Stmts) == 1
		default:
			c.leads, inPipeline = false, false
		}
	}
}

// substituted reads the backquotes and $(...) of text that is no shell itself.
func (f *File) substituted(at Span, text []byte) []Command {
	var found []Command
	for i := 0; i < len(text); i++ {
		length, opener := 0, 1
		if text[i] == '`' {
			length = bytes.IndexByte(text[i+1:], '`') + 2
		} else if bytes.HasPrefix(text[i:], []byte("$(")) {
			length, opener = f.Close(at.Start+i+1)-at.Start-i, 2
		}
		if length > opener+1 && i+length <= len(text) {
			whole := Span{at.Start + i, at.Start + i + length}
			commands, _ := f.parse(Span{whole.Start + opener, whole.End - 1}, text[i+opener:i+length-1], Command{Output: whole, bare: opener == 1})
			found, i = append(found, commands...), i+length-1
		}
	}
	return found
}

// inline reads the scripts that commands give to sh -c.
func (f *File) inline(commands []Command) []Command {
	var found []Command
	for _, c := range commands {
		if len(c.Words) > 2 && clues.InterpreterOf(c.Program()) == clues.Shell && strings.HasSuffix(c.Words[1].Text, "c") {
			found = append(found, f.inStrings(c.Words[2].Span)...)
		}
	}
	return found
}

// inStrings reads the strings that are handed to a shell.
func (f *File) inStrings(statement Span) []Command {
	var found []Command
	for i := statement.Start; i < statement.End; i++ {
		if f.Text[i] != '"' && f.Text[i] != '\'' {
			continue
		}
		end := f.endOfString(i)
		if inner := (Span{i + 1, end - 1}); end > i+2 && f.runs(statement.Start, i) {
			// The shell sees an escaped quote as a quote.
			script := strings.NewReplacer(`\\`, "__", `\"`, `_"`, `\'`, `_'`).Replace(f.In(inner))
			commands, _ := f.parse(inner, []byte(script), Command{bare: true, foreign: true})
			found = append(found, commands...)
		}
		i = end - 1
	}
	return found
}

// runs tells whether the text before a string hands it to a shell.
func (f *File) runs(from, quote int) bool {
	return f.Language == clues.Shell || path.Base(f.Path) == "package.json" ||
		len(f.FindText(Span{from, quote}, `(?:\b(?i:popen|system|exec\w*|getoutput|check_output|run|call|command|shell)[\s(=]*|-c\W*)$`)) > 0
}

// listed reads commands that are given as a list of words, with no shell.
func (f *File) listed(statement Span) []Command {
	start, word := `\b(?:run_command\(|command\s*:\s*\[|(?:run|call|check_output|check_call|Popen)\(\s*\[)\s*`, `^(?P<it>"[^"\\]*"|'[^'\\]*')\s*(?:,\s*)?`
	if f.Language == clues.CMake {
		start, word = `\bCOMMAND\s+`, `^(?P<it>"[^"\\]*"|[^\s()"]+)\s*`
	}
	var found []Command
	for _, m := range f.Find(statement, start) {
		c := Command{file: f, list: true}
		for at := m.End; ; {
			words := f.FindText(Span{at, statement.End}, word)
			if len(words) == 0 || f.Language == clues.CMake && len(f.FindText(words[0].Span, `^[A-Z_]{4,}$`)) > 0 {
				break
			}
			c.Words, at = append(c.Words, Word{words[0].Span, unquote(f.In(words[0].Span))}), at+len(words[0].Groups[0])
		}
		if len(c.Words) > 0 {
			c.Span = Span{c.Words[0].Start, c.Words[len(c.Words)-1].End}
			c.Pipeline = c.Span
			found = append(found, c)
		}
	}
	return found
}

// inMakefile reads a recipe, and the $(shell ...), backquotes and commands of a variable.
func (f *File) inMakefile(statement Span) []Command {
	var found []Command
	for _, m := range f.Find(statement, `\$[({]shell\s+`) {
		if end := f.Close(m.Start + 1); end > m.End && (m.Start == 0 || f.Text[m.Start-1] != '$') {
			inner := Span{m.End, end - 1}
			commands, _ := f.parse(inner, f.asShell(inner), Command{Output: Span{m.Start, end}})
			found = append(found, commands...)
		}
	}
	rest := statement
	if m := f.FindText(statement, `^\t[\s@+-]*|^[^\t#][^=:]*[:+?!]?=\s*`); len(m) > 0 {
		rest.Start = m[0].End
		if commands, ok := f.parse(rest, f.asShell(rest), Command{}); ok {
			return append(found, commands...)
		}
	}
	return append(found, f.substituted(rest, f.asShell(rest))...)
}

// asShell returns a makefile's text with the same length, as a shell can read it:
// each reference is a plain word, and $$ is one dollar.
func (f *File) asShell(s Span) []byte {
	text := []byte(f.In(s))
	for i := 0; i+1 < len(text); i++ {
		if text[i] != '$' {
			continue
		}
		end := i + 2
		switch text[i+1] {
		case '$':
			// The first becomes a letter of the word, so that a word's span holds both.
			text[i] = '_'
			i++
			continue
		case '(', '{':
			end = min(max(f.Close(s.Start+i+1)-s.Start, end), len(text))
		}
		copy(text[i:end], bytes.Repeat([]byte("_"), end-i))
		i = end - 1
	}
	return text
}

// unquote drops a word's quotes, and leaves its expansions as they are written.
func unquote(word string) string { return strings.NewReplacer(`"`, "", `'`, "").Replace(word) }
