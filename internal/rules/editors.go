package rules

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sandrepro/sandrepro/internal/rules/clues"
	"github.com/sandrepro/sandrepro/internal/rules/edit"
)

// swap replaces code in the statement. It takes pairs of a pattern and a template, and of
// two matches that overlap the earlier pair's counts. See [site.fill] for templates.
func swap(pairs ...string) editor {
	return func(s *site) { s.swapIn(s.at, pairs...) }
}

func (s *site) swapIn(within edit.Span, pairs ...string) {
	var taken []edit.Span
	for pair := range slices.Chunk(pairs, 2) {
		for _, m := range s.find(within, pair[0]) {
			if !slices.ContainsFunc(taken, func(t edit.Span) bool { return t.Start < m.End && m.Start < t.End }) {
				taken = append(taken, m.Span)
				s.file.Replace(m.Span, s.fill(pair[1], m.Groups))
			}
		}
	}
}

// inlined tells that the statement holds, in quotes, a program in the sign's language.
func (s *site) inlined() bool {
	return len(s.sign.in) > 0 && s.file.Language != "" && !slices.Contains(s.sign.in, s.file.Language)
}

func (s *site) find(within edit.Span, pattern string) []edit.Match {
	if s.inlined() {
		return s.file.FindText(within, pattern)
	}
	return s.file.Find(within, pattern)
}

// fill makes a template into text: \1 to \9 are a match's groups, {epoch} is the time in
// seconds, {import NAME} is nothing but makes a module known, and quotes follow the file's habit.
func (s *site) fill(template string, groups []string) string {
	for {
		before, rest, ok := strings.Cut(template, "{import ")
		if !ok {
			break
		}
		name, after, _ := strings.Cut(rest, "}")
		s.need(name)
		template = before + after
	}
	template = s.styled(template)
	if strings.Contains(template, "{epoch}") {
		template = strings.ReplaceAll(template, "{epoch}", s.epoch(s.file))
	}
	var pairs []string
	for i, group := range groups {
		pairs = append(pairs, `\`+strconv.Itoa(i), group)
	}
	return strings.NewReplacer(pairs...).Replace(template)
}

// styled gives code single quotes where the file prefers them, or the statement is within double ones.
func (s *site) styled(code string) string {
	line := s.file.In(s.at)
	switch language := s.file.Language; {
	case s.inlined() && matches(` -[ce] "`, line), language == python && matches(`\bf"`, line):
	case language == python && matches(`\bf'`, line):
		return code
	case (language == python || language == js || language == ruby) && strings.Count(s.file.Text, `'`) > strings.Count(s.file.Text, `"`):
	default:
		return code
	}
	return strings.ReplaceAll(code, `"`, `'`)
}

// need imports a module once the edit has been made. A name that starts with "-" is
// that of a Go package which the edit may have left unused.
func (s *site) need(name string) {
	f := s.file
	if f.Language != python && f.Language != golang {
		return
	}
	if unused, ok := strings.CutPrefix(name, "-"); ok {
		s.later = append(s.later, func() { f.TidyImports(unused) })
	} else {
		s.later = append(s.later, func() { f.Import(name) }, func() { f.TidyImports() })
	}
}

// wrap puts text around each call whose start, up to its opening bracket, matches a pattern.
func wrap(pattern, before, after string) editor {
	return onCall(pattern, func(s *site, call, _ edit.Span) {
		if !strings.HasSuffix(s.file.Text[:call.Start], before) || before == "" && !strings.HasPrefix(s.file.Text[call.End:], after) {
			s.file.Wrap(call, s.fill(before, nil), s.fill(after, nil))
		}
	})
}

// onCall edits each call whose start, up to its opening bracket, matches a pattern.
func onCall(pattern string, change func(s *site, call, arguments edit.Span)) editor {
	return func(s *site) {
		for _, m := range s.find(s.at, pattern) {
			if call, arguments, ok := s.file.Call(m.Span); ok {
				change(s, call, arguments)
			}
		}
	}
}

// both makes several edits as one.
func both(editors ...editor) editor {
	return func(s *site) {
		for _, e := range editors {
			e(s)
		}
	}
}

// onCommand edits each command of the statement that the sign describes.
func onCommand(change func(*site, edit.Command)) editor {
	return func(s *site) {
		for _, command := range s.file.Commands(s.at) {
			// Variables may hide the arguments that the process was seen to have.
			fits := s.sign.args == "" || matches(s.sign.args, command.Args()) || s.rank >= ran && strings.Contains(command.Args(), "$")
			if slices.Contains(s.sign.programs, command.Program()) && fits && !matches(s.sign.Unless, s.file.In(command.Pipeline)) {
				change(s, command)
			}
		}
	}
}

// printing makes a command give a fixed word.
func printing(word string) editor {
	return onCommand(func(_ *site, command edit.Command) { command.Print(word) })
}

// setting gives a command a variable, as NAME=VALUE.
func setting(assignment string) editor {
	return onCommand(func(_ *site, command edit.Command) { command.Setenv(assignment) })
}

// adding gives a command the options for the leak's cause that it lacks.
func adding(options ...option) editor {
	return onCommand(func(s *site, command edit.Command) { s.add(command, 0, options) })
}

// add puts the options that a command lacks after the word with an index.
func (s *site) add(command edit.Command, after int, options []option) {
	options = slices.DeleteFunc(slices.Clone(options), func(o option) bool { return o.cause != "" && o.cause != s.Cause })
	if words := missing(command.Args(), options); words != "" && (command.HasShell() || !strings.Contains(words, "{")) {
		command.Add(after, s.expand(command, words))
	}
}

// expand fills in {epoch} and {here} for a command.
func (s *site) expand(command edit.Command, text string) string {
	words := strings.Split(text, " ")
	for i, word := range words {
		if strings.Contains(word, "{epoch}") {
			word = s.withEpoch(command, word)
		}
		if word = strings.ReplaceAll(word, "{here}", s.here(command.Quote("") != "")); word != words[i] && s.file.Language != mk {
			name := regexp.MustCompile(`^-[\w-]+=`).FindString(word)
			word = name + command.Quote(word[len(name):])
		}
		words[i] = word
	}
	return strings.Join(words, " ")
}

// unsplit is a folder's variable up to its first space, for a list of flags that is split
// with no regard to quotes. As the start of a prefix map it cannot break the build.
func unsplit(name string) string { return "${" + name + "%% *}" }

// here names the working folder for a prefix map, in a word that the caller can quote or cannot.
func (s *site) here(quoted bool) string {
	switch {
	case s.file.Language == mk:
		return makeFolder(s.file)
	case quoted:
		return "$PWD"
	}
	return unsplit("PWD")
}

// makeFolder quotes the working folder so that it survives where a makefile quotes its flags in turn.
func makeFolder(f *edit.File) string {
	if f.Has(`"[^"\n]*\$[({]\w*FLAGS[)}][^"\n]*"`) {
		return `'$(CURDIR)'`
	}
	return `"$(CURDIR)"`
}

// dollars spells a shell's text for the statement's file.
func (s *site) dollars(script string) string {
	if s.file.Language == mk {
		return strings.ReplaceAll(script, "$", "$$")
	}
	return script
}

func isAutoconf(f *edit.File) bool { return matches(`\.(?:ac|m4)$|(?:^|/)configure\.in$`, f.Path) }

// driver returns the nearest script or makefile whose settings reach the leaking process, or nil.
func (s *site) driver() *edit.File {
	if s.file.Language == sh && !isAutoconf(s.file) {
		return s.file
	}
	processes := append(list(s.Process), s.Ancestors...)
	// A variable that make exports does not reach its own $(shell ...), which a script above it mends.
	own := s.file.Language == mk && s.file.Has(`^\t`) && !matches(`\$[({](?:shell|wildcard)\b`, s.file.In(s.at))
	if own && isGNUMakefile(s.file) {
		return s.file
	}
	for _, p := range processes {
		for _, arg := range p.Args[:min(len(p.Args), 3)] {
			if f := s.tree.Open(arg); f != nil && (f.Language == sh && path.Base(f.Path) != "configure" || f.Path == "debian/rules") {
				return f
			}
		}
	}
	if slices.ContainsFunc(processes, func(p Process) bool { return clues.InterpreterOf(p.name()) == mk }) {
		return s.first("Makefile.am", "Makefile.in", "GNUmakefile", "makefile", "Makefile")
	}
	return nil
}

// first returns the first of some files that the project has, or nil.
func (s *site) first(names ...string) *edit.File {
	for _, name := range names {
		if f := s.tree.Open(name); f != nil {
			return f
		}
	}
	return nil
}

// paragraph adds lines at the start of a line, with an empty one on each side.
func paragraph(f *edit.File, at int, lines ...string) {
	// The remark on the time belongs to the line below it, even at the top of a file.
	if above := f.Line(f.LineAt(at) - 1); at > 0 && strings.HasSuffix(f.In(above), epochRemark) {
		at = above.Start
	}
	if before := strings.ReplaceAll(f.Text[:at], "\r", ""); strings.Trim(before, "\ufeff") != "" && !strings.HasSuffix(before, "\n\n") {
		lines = append(list(""), lines...)
	}
	if !matches(`^\r?(?:\n|$)`, f.Text[at:]) {
		lines = append(lines, "")
	}
	f.AddLines(at, "", lines...)
}

// exporting sets a variable for the whole of the script or makefile that drives the step.
func exporting(name, value string) editor {
	return func(s *site) {
		switch f := s.driver(); {
		case f == nil || f.Has(`^export `+name+`\b`):
		case f.Language == mk:
			paragraph(f, f.Top(), "export "+name+" = "+strings.ReplaceAll(value, "{here}", "$(CURDIR)"))
		case strings.Contains(value, "{here}"):
			paragraph(f, f.Top(), "export "+name+`="`+strings.ReplaceAll(value, "{here}", "$PWD")+`"`)
		default:
			paragraph(f, f.Top(), "export "+name+"="+value)
		}
	}
}

func settingUmask(s *site) {
	if f := s.driver(); f != nil && f.Language == sh && !f.Has(`^umask `) {
		paragraph(f, f.Top(), "umask 022")
	}
}

// fixedVariable replaces the reading of environment variables by a word.
func fixedVariable(names, word string) editor {
	names = `(?:` + names + `)`
	quoted := `["']` + names + `["']`
	return func(s *site) {
		switch s.file.Language {
		case sh:
			s.swapIn(s.at, `\$`+names+`\b|\$\{`+names+`(?::?-[^{}]*)?\}`, word)
		case mk:
			s.swapIn(s.at, `\$\$`+names+`\b|\$?\$[({]`+names+`(?::?-[^{}]*)?[)}]`, word)
		case cmake:
			s.swapIn(s.at, `\$ENV\{`+names+`\}`, word)
		case golang:
			s.swapIn(s.at, `\bos\.Getenv\(`+quoted+`\)`, `{import -os}"`+word+`"`)
		case perl:
			// Within a string the word needs no quotes.
			s.swapIn(s.at, `^[^"]*(?:"[^"]*"[^"]*)*"[^"]*(?P<it>\$ENV\{["']?`+names+`["']?\})`, word, `\$ENV\{["']?`+names+`["']?\}`, `'`+word+`'`)
		default:
			s.swapIn(s.at, `\b(?:os\.environ|ENV|ENVIRON|process\.env)\[`+quoted+`\]|\b(?:os\.environ\.get|os\.getenv|ENV\.fetch|System\.getenv)\(`+
				quoted+`(?:,[^()]*)?\)|\bprocess\.env\.`+names+`\b`, `"`+word+`"`)
		}
	}
}
