package blame

import (
	"slices"
	"strings"
)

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
