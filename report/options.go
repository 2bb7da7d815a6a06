package report

import (
	"path"
	"regexp"
	"strings"
	"sync"
)

// A passwordOption is a short option that takes a password, though only after a
// certain word: -p means something else to mkdir.
type passwordOption struct {
	// after lists the programs and subcommands that have the option.
	after  string
	letter string
	// joined marks one whose value is never the next word.
	joined bool
	// login marks one whose value is a name, a colon and the password.
	login bool
}

func passwordOptions() []passwordOption {
	return []passwordOption{
		{after: "curl", letter: "u", login: true},
		{after: "curl", letter: "U", login: true},
		{after: "curl", letter: "E", login: true},
		{after: "curl", letter: "b"},
		{after: "http https", letter: "a", login: true},
		{after: "login sshpass twine mongo mongosh", letter: "p"},
		{after: "mysql mysqldump mysqladmin mariadb 7z 7za 7zz rar unrar", letter: "p", joined: true},
		{after: "zip unzip", letter: "P"},
		{after: "redis-cli", letter: "a"},
	}
}

// optionsAfter indexes passwordOptions by the word that they follow.
var optionsAfter = sync.OnceValue(func() map[string][]passwordOption {
	index := map[string][]passwordOption{}
	for _, option := range passwordOptions() {
		for word := range strings.FieldsSeq(option.after) {
			index[word] = append(index[word], option)
		}
	}
	return index
})

// optionSecrets returns the secrets that the options of one command take.
func optionSecrets(words []string) []string {
	var secrets []string
	var options []passwordOption
	for i, word := range words {
		next := ""
		if i+1 < len(words) && !strings.HasPrefix(words[i+1], "-") {
			next = words[i+1]
		}
		// In "cc -o login -pthread", login is a file.
		if isFile := i > 0 && (words[i-1] == "-o" || words[i-1] == "-name"); !isFile && !strings.HasPrefix(word, "-") {
			// A makefile calls curl $(CURL).
			if known := optionsAfter()[strings.ToLower(strings.Trim(path.Base(word), "@$(){}"))]; known != nil {
				options = known
			}
		}
		secrets = append(secrets, commonOptionSecret(word, next)...)
		for _, option := range options {
			secrets = append(secrets, option.secret(word, next)...)
		}
	}
	return secrets
}

// commonOptionSecret returns the secret of an option that means the same to any program.
func commonOptionSecret(word, next string) []string {
	name, value, joined := strings.Cut(word, "=")
	if !joined {
		value = next
	}
	switch {
	case name == "-u" || name == "--user" || name == "--proxy-user":
		return loginSecret(value)
	case strings.HasSuffix(name, "_authToken"):
		return namedSecret("token", value)
	case value == "" || !strings.HasPrefix(name, "-") || strings.HasSuffix(name, "-stdin"):
		return nil
	case strings.HasPrefix(name, "--"), singleDashOption().MatchString(name):
		return namedSecret(name, value)
	}
	return nil
}

// singleDashOption matches the long options of Java's, Go's and OpenSSL's tools,
// but not a compiler's -lsecret or -Wno-pass-failed.
var singleDashOption = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^-[a-km-z][a-zA-Z-]+$`)
})

// secret returns the password that word gives to the option: -uX, -u X or -sSu X.
func (o passwordOption) secret(word, next string) []string {
	value, found := strings.CutPrefix(word, "-"+o.letter)
	bundled := strings.HasSuffix(word, o.letter) && strings.LastIndex(word, "-") == 0
	if bundled && !o.joined && (!found || value == "") {
		value, found = next, true
	}
	switch {
	case !found:
		return nil
	case o.login:
		return loginSecret(value)
	}
	return namedSecret("password", value)
}

// login matches user:password, but not the format of "date -u +%H:%M".
var login = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)^([^+:][^:]*)?:(.*)$`) })

// reference matches $NAME, ${...}, $(...) and `...`, but not a password that only begins with a dollar sign.
var reference = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("^(?:\\$+(?:[({]|[A-Z_]+$|[a-z_]+$)|`)")
})

func loginSecret(value string) []string {
	match := login().FindStringSubmatch(value)
	ids := strings.Trim(value, "0123456789") == ":"
	if match == nil || ids || match[2] == masked || reference().MatchString(match[2]) {
		return nil
	}
	switch user, password := match[1], match[2]; {
	case password == "":
		// Many services take a token as the user's name.
		return []string{user}
	case len(password) < minSecret:
		return []string{value}
	default:
		return []string{password}
	}
}
