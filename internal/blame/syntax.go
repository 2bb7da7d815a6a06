package blame

import (
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/internal/rules/clues"
)

func indent(raw string) int { return len(raw) - len(strings.TrimLeft(raw, " \t")) }

// withoutComment cuts a comment off the end of a line. If the line is nothing but
// a comment, it is left whole and reported.
func withoutComment(raw string, language clues.Language) (string, bool) {
	marks := []string{"#", "dnl "}
	switch {
	case isCompiled(language) || language == clues.JavaScript || language == clues.PHP:
		marks = []string{"//", "/*", "* "}
	case language == clues.Lua:
		marks = []string{"--"}
	}
	trimmed := strings.TrimSpace(raw)
	_, afterComment, _ := strings.Cut(trimmed, "*/")
	if language == "" || strings.HasPrefix(trimmed, "//go:generate") || strings.HasPrefix(trimmed, "/*") && afterComment != "" {
		return raw, false
	}
	if slices.ContainsFunc(marks, func(mark string) bool { return strings.HasPrefix(trimmed, mark) }) {
		return raw, true
	}
	code, _, found := strings.Cut(raw, " "+marks[0]+" ")
	if found && strings.Count(code, `"`)%2 == 0 && strings.Count(code, "'")%2 == 0 {
		return code, false
	}
	return raw, false
}

// heredocEnd returns the word that will end the here-document that a line opens.
func heredocEnd(text string, language clues.Language) string {
	_, after, found := strings.Cut(text, "<<")
	if !found || language != clues.Shell && language != clues.Perl && language != clues.Ruby {
		return ""
	}
	after = strings.TrimLeft(after, `-~ '"\`)
	if names := identifiers(after); len(names) > 0 && strings.HasPrefix(after, names[0]) && !isDigit(after[0]) {
		return names[0]
	}
	return ""
}

// functionName returns the name of the function whose head a line is.
func functionName(text string) string {
	text = strings.TrimSpace(text)
	names := identifiers(text[:min(len(text), 100)])
	for len(names) > 2 && isIn(names[0], "pub async export local") {
		names = names[1:]
	}
	head, rest, called := strings.Cut(text, "(")
	declared := identifiers(head)
	switch {
	case len(names) >= 2 && isIn(names[0], "def func fn function sub proc define macro AC_DEFUN"):
		return names[1]
	case called && strings.HasPrefix(rest, ")") && len(names) > 0 && strings.TrimSpace(head) == names[0] && strings.Contains(rest, "{"):
		return names[0]
	case called && len(declared) > 1 && isIn(declared[0], "static private public") && !strings.Contains(head, "=") && !strings.HasSuffix(text, ";"):
		return declared[len(declared)-1]
	}
	return ""
}

// shellCommands splits a shell's text at the semicolons and the like that are outside brackets.
func shellCommands(text string) []string { return splitShell(text, ";", "\n", "&&", "||") }

func isPiped(command string) bool { return len(splitShell(command, "|")) > 1 }

func splitShell(text string, marks ...string) (commands []string) {
	depth, start := 0, 0
	for i := range len(text) + 1 {
		switch rest := text[i:]; {
		case rest == "", depth <= 0 && slices.ContainsFunc(marks, func(mark string) bool { return strings.HasPrefix(rest, mark) }):
			if command := strings.Trim(text[start:i], " \t\n;&|"); command != "" {
				commands = append(commands, command)
			}
			start = i
		case rest[0] == '(' || rest[0] == '{':
			depth++
		case rest[0] == ')' || rest[0] == '}':
			depth--
		}
	}
	return commands
}
