package edit

import (
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/internal/rules/clues"
	"github.com/sandrepro/sandrepro/internal/toolchain"
)

// Command is a program and its arguments, as a file spells them. The methods that
// change it take the shell's syntax, with dollars doubled already in a makefile.
type Command struct {
	// Span includes the assignments and wrappers before the program, and no redirection.
	Span
	// Words starts with the program.
	Words []Word
	// Pipeline is the pipeline that the command is in, with the last one's redirections.
	Pipeline Span
	// Piped tells that another command reads the output.
	Piped bool
	// Output is the nearest substitution around the command, if there is one.
	Output Span
	// Target is the file to which the output is redirected, if it is.
	Target  Span
	Appends bool

	file *File
	// leads tells that the substitution gives this command's output, unless it fails.
	leads bool
	// bare is set within quotes or backquotes, where further quotes are not safe.
	bare bool
	// foreign is set in another language's string, and list where each word is a string of its own.
	foreign, list bool
}

// Word is a word of a command. Its Text has no quotes.
type Word struct {
	Span
	Text string
}

// unwrapped leaves out of Words the programs that only start another.
func (c Command) unwrapped() Command {
	for len(c.Words) > 1 && slices.Contains([]string{"env", "command", "exec", "nice", "fakeroot", "then", "do"}, c.Program()) {
		next := slices.IndexFunc(c.Words[1:], func(w Word) bool { return !strings.HasPrefix(w.Text, "-") && !strings.Contains(w.Text, "=") })
		if next < 0 {
			break
		}
		c.Words = c.Words[next+1:]
	}
	return c
}

// Program returns the program's plain name. A variable stands for the program of its
// name, as $(TAR) and $(CC) do.
func (c Command) Program() string {
	word := c.Words[0].Text
	if name := strings.Trim(word, "$(){}@"); name != word && !strings.ContainsAny(name, "/$ ") {
		name, _, _ = strings.Cut(strings.ToLower(name), "-")
		if name == "cxx" {
			return "c++"
		}
		return strings.TrimSuffix(name, ":")
	}
	return toolchain.Name(word)
}

// Args returns the arguments, each with a space before it.
func (c Command) Args() string {
	var args strings.Builder
	for _, w := range c.Words[1:] {
		args.WriteString(" " + w.Text)
	}
	return args.String()
}

// Text returns the command from its program on, as it is written.
func (c Command) Text() string { return c.Join(c.Words) }

// Join spells words for a shell.
func (c Command) Join(words []Word) string {
	var texts []string
	for _, w := range words {
		switch {
		case !c.list:
			texts = append(texts, c.file.In(w.Span))
		case strings.Contains(w.Text, " "):
			texts = append(texts, `"`+w.Text+`"`)
		default:
			texts = append(texts, w.Text)
		}
	}
	return strings.Join(texts, " ")
}

// HasShell tells whether a shell reads the command, so that it may use variables and pipes.
func (c Command) HasShell() bool { return !c.list }

// Foreign tells that the command stands in the text of another language than the shell's or make's.
func (c Command) Foreign() bool {
	return c.foreign || c.file.Language != clues.Shell && c.file.Language != clues.Make
}

// Quote puts double quotes around a word where they are safe.
func (c Command) Quote(word string) string {
	if c.bare || c.list {
		return word
	}
	return `"` + word + `"`
}

// inSyntax turns plain words into the command's own syntax.
func (c Command) inSyntax(words string) string {
	if !c.list || c.file.Language == clues.CMake {
		return words
	}
	quote := c.file.Text[c.Words[0].Start:][:1]
	return quote + strings.Join(strings.Fields(words), quote+", "+quote) + quote
}

func (c Command) gap() string {
	if c.list && c.file.Language != clues.CMake {
		return ", "
	}
	return " "
}

// Add puts arguments after the word with an index.
func (c Command) Add(after int, words string) {
	c.file.Insert(c.Words[after].End, c.gap()+c.inSyntax(words))
}

// Set replaces a word after the program. With no words it is removed.
func (c Command) Set(index int, words string) {
	if words == "" {
		c.file.Replace(Span{c.Words[index-1].End, c.Words[index].End}, "")
	} else {
		c.file.Replace(c.Words[index].Span, c.inSyntax(words))
	}
}

// Setenv gives the command a variable, as NAME=VALUE, unless its text does.
func (c Command) Setenv(assignment string) {
	name, _, _ := strings.Cut(assignment, "=")
	switch {
	case strings.Contains(c.file.Text[c.Start:c.Words[0].Start], name+"="):
	case c.list || c.Words[0].Start > c.Start && strings.HasPrefix(c.file.In(c.Span), "exec "):
		c.file.Insert(c.Words[0].Start, c.inSyntax("env "+assignment)+c.gap())
	case strings.HasPrefix(c.file.In(c.Span), "env "):
		c.file.Insert(c.Words[0].Start, assignment+" ")
	default:
		c.file.Insert(c.Start, assignment+" ")
	}
}

// Become replaces the program and its arguments by other plain words.
func (c Command) Become(words string) {
	c.file.Replace(Span{c.Words[0].Start, c.End}, c.inSyntax(words))
}

// Script replaces the whole command by alternatives, of which the first that works counts.
func (c Command) Script(alternatives ...string) {
	text := strings.Join(alternatives, " 2>/dev/null || ")
	switch {
	case c.list && c.file.Language == clues.CMake:
		text = `sh -c "` + strings.NewReplacer(`"`, `\"`, "$", `\$`).Replace(text) + `"`
	case c.list:
		text = `'sh', '-c', '` + strings.ReplaceAll(text, `'`, `\'`) + `'`
	case len(alternatives) > 1 && (!c.leads || c.Output == Span{}):
		text = "{ " + text + "; }"
	}
	c.file.Replace(c.Span, text)
}

// Print makes the command give a fixed word, which takes the place of a substitution that holds no more.
func (c Command) Print(word string) {
	switch {
	case c.leads && c.Output != Span{} && !c.Foreign():
		c.file.Replace(c.substitution(), word)
	case c.list:
		c.Become("echo " + word)
	default:
		c.file.Replace(c.Span, "echo "+word)
	}
}

// substitution is Output with both dollars of a recipe.
func (c Command) substitution() Span {
	s := c.Output
	if c.file.Language == clues.Make && s.Start > 0 && c.file.Text[s.Start-1] == '$' {
		s.Start--
	}
	return s
}

// Pipe passes the command's output through a filter.
func (c Command) Pipe(filter string) {
	if c.list {
		c.Script(c.Text() + " | " + filter)
		return
	}
	end := c.End
	// Errors that were dropped stay so.
	if rest, ok := strings.CutPrefix(c.file.Text[end:], " 2>"); ok && strings.HasPrefix(strings.TrimPrefix(rest, " "), "/dev/null") {
		end += strings.Index(c.file.Text[end:], "null") + len("null")
	}
	c.file.Insert(end, " | "+filter)
}
