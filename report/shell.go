package report

import (
	"slices"
	"strings"
	"unicode"
)

// ShellWords joins args into a line that a shell splits into the same words.
func ShellWords(args []string) string {
	special := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("@%+=:,./_-", r)
	}
	words := slices.Clone(args)
	for i, word := range words {
		if word == "" || strings.ContainsFunc(word, special) {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}

// commandSecrets returns the secrets of the options in text, read as a shell's
// commands. Logs and excerpts are seldom valid shell, which a parser would refuse.
func commandSecrets(text string) []string {
	if !strings.ContainsAny(text, " \t") {
		return nil
	}
	var secrets []string
	for line := range strings.Lines(strings.ReplaceAll(text, "\\\n", " ")) {
		var command []string
		for line != "" {
			typed := line[:wordEnd(line)]
			word := unquote(typed)
			switch {
			case typed == "" && strings.ContainsAny(line[:1], ";&|"):
				secrets, command = append(secrets, optionSecrets(command)...), nil
			case len(command) > 0 && strings.ContainsAny(typed, "$`(") && expression().MatchString(typed):
				command = append(command, "")
			case typed != "":
				command = append(command, word)
			}
			// A quoted word may be a command itself, as after "sh -c".
			if len(word) < len(typed) {
				secrets = append(secrets, commandSecrets(word)...)
			}
			line = line[max(len(typed), 1):]
		}
		secrets = append(secrets, optionSecrets(command)...)
	}
	return secrets
}

// wordEnd returns the length of the word that line starts with. A quote that is
// never closed is a letter like any other.
func wordEnd(line string) int {
	for i := 0; i < len(line); i++ {
		switch c := line[i]; c {
		case ' ', '\t', '\r', '\n', ';', '&', '|':
			return i
		case '\\':
			i++
		case '\'', '"':
			i += 1 + strings.IndexByte(line[i+1:], c)
		}
	}
	return len(line)
}

// unquote returns what a word stands for in a shell, or in a printed list: ['-u', 'a:b'].
func unquote(typed string) string {
	if !strings.ContainsAny(typed, `'"`) {
		return typed
	}
	var word strings.Builder
	for rest := strings.Trim(typed, "[](),"); rest != ""; {
		c := rest[:1]
		rest = rest[1:]
		switch {
		case c == `\` && rest != "":
			c, rest = rest[:1], rest[1:]
		case c == `'` || c == `"`:
			c, rest, _ = strings.Cut(rest, c)
		}
		word.WriteString(c)
	}
	return word.String()
}
