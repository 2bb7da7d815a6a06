package redact

import (
	"path"
	"slices"
	"strings"
)

// passwordOptions returns the short options of a program or subcommand that take
// a password, since -p means something else to mkdir. A colon follows one whose value
// is a login, and an equals sign one whose value is never the next word.
func passwordOptions(program string) []string {
	switch program {
	case "curl", "CURL": // A makefile calls it $(CURL).
		return []string{"u:", "U:", "E:", "b"}
	case "http", "https":
		return []string{"a:"}
	case "login", "sshpass", "twine", "mongo", "mongosh":
		return []string{"p"}
	case "mysql", "mysqldump", "mysqladmin", "mariadb", "7z", "7za", "7zz", "rar", "unrar":
		return []string{"p="}
	case "zip", "unzip", "ZIP":
		return []string{"P"}
	case "redis-cli":
		return []string{"a"}
	}
	return nil
}

// inOptions returns the secrets that the options of one command take.
func inOptions(words []string) (secrets []string) {
	var options []string
	for i, word := range words {
		next := ""
		if i+1 < len(words) && !strings.HasPrefix(words[i+1], "-") {
			next = words[i+1]
		}
		switch {
		case strings.HasSuffix(word, "_authToken"):
			secrets = append(secrets, named("token", next)...)
		case strings.HasPrefix(word, "-"):
			secrets = append(secrets, inLongOption(word, next)...)
			for _, option := range options {
				secrets = append(secrets, inShortOption(option, word, next)...)
			}
		case i == 0 || words[i-1] != "-o" && words[i-1] != "-name": // In "cc -o login -pthread", login is a file.
			if known := passwordOptions(strings.Trim(path.Base(word), "@$(){}")); known != nil {
				options = known
			}
		}
	}
	return secrets
}

var (
	// longOption also matches those of Java's, Go's and OpenSSL's tools, but not a
	// compiler's -lsecret or -Wno-pass-failed.
	longOption = pattern(`^(?:--|-[a-km-z][a-zA-Z-]+$)`)
	// reference matches $NAME, ${...}, $(...) and `...`, but not a password that only begins with a dollar sign.
	reference = pattern("^(?:\\$+(?:[({]|[A-Z_]+$|[a-z_]+$)|`)")
)

// inLongOption returns the secret of an option that means the same to any program.
func inLongOption(word, next string) []string {
	name, value, joined := strings.Cut(word, "=")
	if !joined {
		value = next
	}
	if name == "-u" || name == "--user" || name == "--proxy-user" {
		return inLogin(value)
	}
	if secrets := named(name, value); secrets != nil && longOption().MatchString(name) && !strings.HasSuffix(name, "-stdin") {
		return secrets
	}
	return nil
}

// inShortOption returns the password that word gives to an option: -uX, -u X or -sSu X.
func inShortOption(option, word, next string) []string {
	letter, kind := option[:1], option[1:]
	value, found := strings.CutPrefix(word, "-"+letter)
	if bundled := strings.HasSuffix(word, letter) && strings.LastIndex(word, "-") == 0; bundled && kind != "=" && (!found || value == "") {
		value, found = next, true
	}
	switch {
	case !found:
		return nil
	case kind == ":":
		return inLogin(value)
	}
	return named("password", value)
}

// inLogin takes user:password, but not the format of "date -u +%H:%M" or a uid and a gid.
func inLogin(value string) []string {
	user, password, found := strings.Cut(value, ":")
	switch {
	case !found || value[0] == '+' || strings.Trim(value, "0123456789") == ":" || password == Mark || reference().MatchString(password):
		return nil
	case password == "": // Many services take a token as the user's name.
		return []string{user}
	case len(password) < minSecret:
		return []string{value}
	}
	return []string{password}
}

// inCommands reads text as a shell's commands. Logs and excerpts are seldom valid
// shell, which a parser would refuse.
func inCommands(text string) (secrets []string) {
	if !strings.ContainsAny(text, " \t") {
		return nil
	}
	command := make([]string, 0, 32)
	for text = strings.ReplaceAll(text, "\\\n", " "); text != ""; {
		typed := text[:wordEnd(text)]
		word := unquote(typed)
		switch {
		case typed == "" && !slices.Contains([]byte(" \t\r"), text[0]):
			secrets, command = append(secrets, inOptions(command)...), command[:0]
		case len(command) > 0 && strings.ContainsAny(typed, "$`(") && expression().MatchString(typed):
			command = append(command, "")
		case typed != "":
			command = append(command, word)
		}
		// A quoted word may be a command itself, as after "sh -c".
		if len(word) < len(typed) {
			secrets = append(secrets, inCommands(word)...)
		}
		text = text[max(len(typed), 1):]
	}
	return append(secrets, inOptions(command)...)
}

// wordEnd returns the length of the word that text starts with. A quote that is
// not closed on its line is a letter like any other.
func wordEnd(text string) int {
	for i := 0; i < len(text); i++ {
		switch c := text[i]; c {
		case ' ', '\t', '\r', '\n', ';', '&', '|':
			return i
		case '\\':
			i++
		case '\'', '"':
			if n := strings.IndexByte(text[i+1:], c); n >= 0 && !strings.Contains(text[i+1:i+1+n], "\n") {
				i += 1 + n
			}
		}
	}
	return len(text)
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
