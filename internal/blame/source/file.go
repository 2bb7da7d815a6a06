package source

import (
	"slices"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"

	"github.com/sandrepro/sandrepro/internal/rules/clues"
)

// file is a text that a process ran or read.
type file struct {
	// path is relative to the tree. It is absolute outside the tree, and empty for
	// code that stands in a command's arguments.
	path     string
	language clues.Language
	// generated is set unless a maintainer edits this very text.
	generated bool
	// isInstruction is set for a Dockerfile whose code is one RUN alone.
	isInstruction bool
	lines         []string
	// code returns lines without their comments, and syntax a shell script's, or nil.
	code   func() []string
	syntax func() *syntax.File

	// What follows is filled in on first use.
	definitions map[string][]position
	commands    []*makeCommand
	templates   []*file
}

// position is one line of a file, counted from 1.
type position struct {
	*file
	line int
}

func newFile(name string, language clues.Language, text string) *file {
	f := &file{path: name, language: language, lines: strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n")}
	f.code, f.syntax = sync.OnceValue(f.withoutComments), sync.OnceValue(f.parseShell)
	return f
}

func (f *file) text() string { return strings.Join(f.lines, "\n") }

// places returns the lines whose code passes a test.
func (f *file) places(test func(position) bool) (found []position) {
	for i, code := range f.code() {
		if p := (position{f, i + 1}); code != "" && test(p) {
			found = append(found, p)
		}
	}
	return found
}

func (p position) String() string { return p.code()[p.line-1] }

// through returns this line and those after it, up to the last.
func (p position) through(last int) []position {
	lines := []position{p}
	for n := p.line + 1; n <= min(last, len(p.lines)); n++ {
		lines = append(lines, position{p.file, n})
	}
	return lines
}

// statement returns the lines that belong with this one: those joined by backslashes
// or open brackets, a here-document, and the body of make's define.
func (p position) statement() (lines []position) {
	const longest = 200
	first := p.line
	for first > 1 && strings.HasSuffix(p.code()[first-2], `\`) {
		first--
	}
	// After an assignment, braces and square brackets hold its value. Elsewhere they may hold a block of code.
	brackets := []string{"()"}
	if head := (position{p.file, first}); strings.Contains(head.String(), "=") && head.defined() != "" {
		brackets = append(brackets, "{}", "[]")
	}
	depth, until := 0, ""
	for n := first; n <= len(p.code()) && n < p.line+longest; n++ {
		code := p.code()[n-1]
		lines = append(lines, position{p.file, n})
		switch {
		case until == "":
			until = p.closingWord(code)
			for _, pair := range brackets {
				depth += strings.Count(code, pair[:1]) - strings.Count(code, pair[1:])
			}
		case strings.TrimSpace(code) == until:
			until = ""
		}
		if n >= p.line && until == "" && (depth <= 0 || p.language == clues.Make) && !strings.HasSuffix(code, `\`) {
			break
		}
	}
	return lines
}

// closingWord returns the word that ends the block of text which a line opens, if it opens one.
func (f *file) closingWord(code string) string {
	if f.language == clues.Make {
		if words := strings.Fields(code); slices.Contains(words[:min(2, len(words))], "define") {
			return "endef"
		}
	} else if match := pattern(`<<[-~]? ?["'\\]?([A-Za-z_]\w*)`).FindStringSubmatch(code); match != nil && oneOf(string(f.language), "shell perl ruby") {
		return match[1]
	}
	return ""
}

func joined(lines []position) string {
	var text strings.Builder
	for _, line := range lines {
		text.WriteString(strings.TrimSuffix(line.String(), `\`) + " ")
	}
	return text.String()
}

func isCompiled(language clues.Language) bool { return oneOf(string(language), "c go rust java") }
