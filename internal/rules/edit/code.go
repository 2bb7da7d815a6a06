package edit

import (
	"regexp"
	"strings"

	"github.com/sandrepro/sandrepro/internal/rules/clues"
)

// Match is a piece of code that a pattern found.
type Match struct {
	Span
	// Groups holds the text of the whole match, and then of each group.
	Groups []string
}

// Find returns the matches of a pattern within a span, but for those that start in a
// comment or in the plain text of a string. A group named "it" narrows a match's span to itself.
func (f *File) Find(within Span, pattern string) []Match {
	var found []Match
	for _, m := range f.FindText(within, pattern) {
		if f.inCode(m.Start) {
			found = append(found, m)
		}
	}
	return found
}

// FindText is [File.Find] in strings and comments too.
func (f *File) FindText(within Span, pattern string) []Match {
	compiled, text := regexp.MustCompile(pattern), f.In(within)
	it := max(compiled.SubexpIndex("it"), 0)
	var found []Match
	for _, at := range compiled.FindAllStringSubmatchIndex(text, -1) {
		m := Match{Span: Span{within.Start + max(at[2*it], 0), within.Start + max(at[2*it+1], 0)}}
		for i := 0; i < len(at); i += 2 {
			m.Groups = append(m.Groups, text[max(at[i], 0):max(at[i+1], 0)])
		}
		found = append(found, m)
	}
	return found
}

// Has tells whether a pattern matches anywhere, with ^ and $ at each line.
func (f *File) Has(pattern string) bool {
	return regexp.MustCompile(`(?m)` + pattern).MatchString(f.Text)
}

// inCode tells whether the language evaluates what stands at an offset. It reads from the
// start of the line, so that no construct that it does not know can mislead it for long.
func (f *File) inCode(offset int) bool {
	var quote byte
	braces := 0
	for i := f.lineAround(offset).Start; i < offset; i++ {
		switch c := f.Text[i]; {
		case c == '\\':
			i++
		case quote == 0 && f.startsComment(i):
			return false
		case quote == 0 && strings.IndexByte(f.quotes(), c) >= 0:
			quote, braces = c, 0
		case c == quote && braces == 0:
			quote = 0
		case c == '{' && f.interpolates(i):
			braces++
		case c == '}' && braces > 0:
			braces--
		}
	}
	if f.Text[offset-min(offset, 1)] == '\\' && f.Language == clues.Shell {
		return false
	}
	sigils := f.Language == clues.Shell || f.Language == clues.CMake || (f.Language == clues.Perl || f.Language == clues.PHP) && strings.HasPrefix(f.Text[offset:], "$")
	return quote == 0 || braces > 0 || sigils && quote == '"'
}

func (f *File) quotes() string {
	switch f.Language {
	case clues.Make, "":
		return ""
	case clues.CMake, clues.Rust, clues.Tcl:
		return `"`
	case clues.JavaScript, clues.Go:
		return "\"'`"
	}
	return `"'`
}

// interpolates tells whether the brace at an offset, if it is in a string, starts code.
func (f *File) interpolates(offset int) bool {
	before := f.Text[f.lineAround(offset).Start:offset]
	switch f.Language {
	case clues.Python:
		return regexp.MustCompile(`\b(?:r?f|fr)["']`).MatchString(before)
	case clues.Ruby:
		return strings.HasSuffix(before, "#")
	case clues.JavaScript, clues.Java:
		return strings.HasSuffix(before, "$")
	}
	return false
}

func (f *File) startsComment(offset int) bool {
	rest := f.Text[offset:]
	switch f.Language {
	case clues.C, clues.Go, clues.Java, clues.JavaScript, clues.Rust, clues.PHP:
		return strings.HasPrefix(rest, "//") || strings.HasPrefix(rest, "/*") && !strings.Contains(f.In(Span{offset, f.lineAround(offset).End}), "*/")
	case clues.Lua:
		return strings.HasPrefix(rest, "--")
	case "":
		return false
	}
	return rest[0] == '#' && !strings.HasPrefix(rest, "#{") && !strings.HasPrefix(rest, "#define") &&
		(offset == 0 || strings.IndexByte(" \t\n", f.Text[offset-1]) >= 0)
}

// Close returns the offset after the bracket that closes the one at an offset, or 0.
func (f *File) Close(open int) int {
	const longest = 1 << 14
	opener := f.Text[open]
	closer := map[byte]byte{'(': ')', '[': ']', '{': '}'}[opener]
	depth := 0
	for i := open; i < min(len(f.Text), open+longest); i++ {
		switch c := f.Text[i]; {
		case c == opener:
			depth++
		case c == closer:
			if depth--; depth == 0 {
				return i + 1
			}
		case strings.IndexByte(f.quotes(), c) >= 0:
			i = f.endOfString(i) - 1
		case f.Language != clues.Make && f.startsComment(i):
			i = f.next(i) - 1
		}
	}
	return 0
}

// endOfString returns the offset after the string that starts at an offset. A quote
// that is not closed on its line is taken alone.
func (f *File) endOfString(start int) int {
	for i := start + 1; i < len(f.Text) && f.Text[i] != '\n'; i++ {
		switch f.Text[i] {
		case '\\':
			i++
		case f.Text[start]:
			return i + 1
		}
	}
	return start + 1
}

// Call widens a match that ends with the bracket of a call to the whole expression: the
// chain that leads to the call, and its arguments. It fails if the bracket is not closed.
func (f *File) Call(m Span) (call, arguments Span, ok bool) {
	end := f.Close(m.End - 1)
	if end == 0 {
		return m, m, false
	}
	return Span{f.chainStart(m.Start), end}, Span{m.End, end - 1}, true
}

// chainStart walks back over names, dots and closed brackets, as in Path("a").parent.
func (f *File) chainStart(at int) int {
	first := f.lineAround(at).Start
	for at > first {
		c := f.Text[at-1]
		switch {
		case c == '.' || c == '_' || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z':
			at--
		case strings.HasSuffix(f.Text[:at], "::"):
			at -= 2
		case (c == ')' || c == ']') && strings.IndexByte(".([", f.Text[at]) >= 0:
			open := at - 1
			for open >= first && (strings.IndexByte("([", f.Text[open]) < 0 || f.Close(open) != at) {
				open--
			}
			if open < first {
				return at
			}
			at = open
		default:
			return at
		}
	}
	return at
}

// Arguments splits what stands between a call's brackets at its own commas.
func (f *File) Arguments(within Span) []string {
	var arguments []string
	start := within.Start
	for i := start; i < within.End; i++ {
		switch c := f.Text[i]; {
		case strings.IndexByte("([{", c) >= 0:
			i = max(i, f.Close(i)-1)
		case strings.IndexByte(f.quotes(), c) >= 0:
			i = f.endOfString(i) - 1
		case c == ',':
			arguments, start = append(arguments, strings.TrimSpace(f.Text[start:i])), i+1
		}
	}
	if last := strings.TrimSpace(f.Text[start:within.End]); last != "" {
		arguments = append(arguments, last)
	}
	return arguments
}

// AddArgument puts a further argument at the end of a call's.
func (f *File) AddArgument(arguments Span, argument string) {
	text := strings.TrimRight(f.In(arguments), " \t\r\n")
	end, gap := arguments.Start+len(text), " "
	if strings.Contains(text, "\n") {
		gap = "\n" + f.Indent(end)
	}
	switch {
	case text == "":
		f.Insert(end, argument)
	case strings.HasSuffix(text, ","):
		f.Insert(end, gap+argument+",")
	default:
		f.Insert(end, ","+gap+argument)
	}
}
