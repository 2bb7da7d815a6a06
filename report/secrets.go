package report

import (
	"encoding/base64"
	"encoding/hex"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// secretName matches the names of variables and options that hold secrets. The
// short words count only when they stand alone: GIT_AUTHOR_NAME holds none.
var secretName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)token(?:[^i]|i[^sz]|$)|secret|passw|passphrase|credential|authorization|webhook|` +
		`(api|access|private|signing|deploy|license|ssh|gpg)key|(store|key|ssh)pass|^-pass(in|out)$|[_.-]pwd?$|` +
		`(^|[_.-])(keys?|pass|auth|oauth|pat|jwt|dsn|creds?|cookie|psk|bearer)([_.-]|$)`)
})

// urlSecret matches, as its one group that is not empty, a token that stands for
// the user's name in a web address, or the password in any URL.
var urlSecret = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`https?://([^\s/:@'"]{20,}(?::[^\s/'"]*)?)@|://[^\s/:@'"]*:([^\s/'"]+)@`)
})

// assignedValue matches what follows NAME= in a shell's command line or a URL.
var assignedValue = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:'[^']*'|"[^"]*"|[^\s\x00;&|'"-][^\s\x00;&|'"]*)`)
})

// expression matches a value that a shell, make or a program has yet to work out.
// It is no secret, and may be the very leak that a report points at. With an anchor
// in each branch, the search would go on through all the text that follows.
var expression = sync.OnceValue(func() *regexp.Regexp {
	const (
		shell    = "\"?[$`=]"
		call     = `[\pL_.]+\(|\pL[\w.]*\([\pL_.]*[()]`
		argument = `(?:[a-z_]+(?:\.[a-z_]+)+|True|False|None)[),]`
	)
	return regexp.MustCompile("^(?:" + shell + "|" + call + "|" + argument + ")")
})

// headerValue matches, as its one group that is not empty, cookies or else the
// credential after an HTTP header's colon.
var headerValue = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^ *['"]?(?:((?:[^\s'"=]+=[^\s'"]*; *)+[^\s'"]+)|(?i:(?:bearer|basic|token|negotiate|ntlm|api-?key) +)?([^\s\x00'"]+))`)
})

// minSecret is the length below which a value is too common to mask: hiding each
// "1" or "yes" would ruin a report, and tell what the value is.
const minSecret = 4

// secretsIn returns the secrets in an environment or a command line.
func secretsIn(words []string) []string {
	secrets := optionSecrets(words)
	for _, word := range words {
		name, value, _ := strings.Cut(word, "=")
		secrets = append(secrets, namedSecret(name, value)...)
		secrets = append(secrets, secretsInText(word)...)
	}
	return secrets
}

// secretsInText returns the secrets that text gives away by what stands before
// them. It may be a variable's value, a shell's command, or a line of a log.
func secretsInText(text string) []string {
	secrets := slices.Concat(assignedSecrets(text), headerSecrets(text), labelledSecrets(text), commandSecrets(text))
	for _, span := range urlSecrets(text) {
		for part := range strings.SplitSeq(text[span[0]:span[1]], ":") {
			decoded, _ := url.PathUnescape(part)
			secrets = append(secrets, part, decoded)
		}
	}
	return secrets
}

// assignedSecrets finds NAME=value anywhere in text.
func assignedSecrets(text string) []string {
	return valuesAfter(text, "=", func(name, rest string) (secrets []string, used int) {
		if !secretName().MatchString(name) || expression().MatchString(rest) {
			return nil, 0
		}
		value := assignedValue().FindString(rest)
		return namedSecret(name, literalPart(value)), len(value)
	})
}

// literalPart returns a value up to the command or variable that a shell or make
// would put in it, which may be the very leak that a report points at.
func literalPart(value string) string {
	for _, opening := range []string{"$(", "${", "`"} {
		value, _, _ = strings.Cut(value, opening)
	}
	return value
}

// headerSecrets finds the HTTP headers with a credential, as curl -H is given them.
func headerSecrets(text string) []string {
	endings := []string{"authorization", "cookie", "-token", "-secret", "apikey", "api-key", "auth-key", "access-key"}
	return valuesAfter(text, ":", func(name, rest string) (secrets []string, used int) {
		name = strings.ToLower(name)
		if !slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(name, ending) }) {
			return nil, 0
		}
		match := headerValue().FindStringSubmatch(rest)
		if match == nil || expression().MatchString(match[2]) || placeholder().MatchString(match[2]) {
			return nil, 0
		}
		return []string{match[1] + match[2]}, len(match[0])
	})
}

// valuesAfter calls take with the name before each separator and the text after
// it, of which take may use some up.
func valuesAfter(text, separator string, take func(name, rest string) (secrets []string, used int)) []string {
	var all []string
	for {
		before, rest, found := strings.Cut(text, separator)
		if !found {
			return all
		}
		// A printed map has its names in quotes.
		secrets, used := take(lastName(strings.TrimRight(before, `'"`)), rest)
		all, text = append(all, secrets...), rest[used:]
	}
}

// lastName returns the name that text ends with.
func lastName(text string) string { return text[len(strings.TrimRightFunc(text, inName)):] }

func inName(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' || r == '.' || r == '-'
}

// namedSecret returns the value of a variable or an option, if it is a secret.
func namedSecret(name, value string) []string {
	value = strings.Trim(value, " \t\r\n'\"")
	if value == "" || strings.ContainsAny(name, " \t\n/") || !secretName().MatchString(name) || isSetting(name, value) {
		return nil
	}
	return []string{value}
}

// settingOption matches an option that is a switch or takes a path, whatever else is in its name.
var settingOption = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^--(?:(?:no|enable|disable|without|list)-|.*-(?:file|dir|path|table|positions)$)`)
})

// measure matches NAME=value where that counts or times secrets, or names their kind.
var measure = sync.OnceValue(func() *regexp.Regexp {
	const (
		word     = `(?:max|min|num|count|limit|size|len|length|bits|ttl|timeout|lifetime|expiry|expires|budget|tokens|keys)`
		quantity = `(?:(?:^|[_.-])(?i:` + word + `)(?:[_.A-Z-][^=]*)?|[a-z](?:Count|Limit|Size|Length|Tokens))=\d{1,9}[a-z]{0,2}$`
		kind     = `[_.-](?i:type|format|algorithm|method)=[\w.-]{1,20}$`
	)
	return regexp.MustCompile(quantity + "|" + kind)
})

// isSetting tells whether a variable is only about a secret: it switches one on, measures one,
// says where one lies, or is a key to sort by or of git's configuration.
func isSetting(name, value string) bool {
	const longestSortKey = 15
	if slices.Contains([]string{"true", "false", "none", "null", "auto"}, strings.ToLower(value)) ||
		strings.TrimLeft(name, "-") == "key" && len(value) <= longestSortKey || strings.HasPrefix(name, "GIT_CONFIG_KEY_") {
		return true
	}
	if settingOption().MatchString(name) || measure().MatchString(name+"="+value) {
		return true
	}
	if !filepath.IsAbs(value) {
		return false
	}
	_, err := os.Lstat(value)
	return err == nil
}

// urlSecrets returns the start and end of each secret in the URLs of s.
func urlSecrets(s string) [][2]int {
	if !strings.Contains(s, "://") || !strings.Contains(s, "@") {
		return nil
	}
	var spans [][2]int
	for _, match := range urlSecret().FindAllStringSubmatchIndex(s, -1) {
		spans = append(spans, [2]int{max(match[2], match[4]), max(match[3], match[5])})
	}
	return spans
}

// spellings returns the forms in which a build is likely to write a secret.
func spellings(secret string) []string {
	forms := []string{
		secret, Printable(secret), url.QueryEscape(secret), url.PathEscape(secret),
		hex.EncodeToString([]byte(secret)), strings.ToUpper(hex.EncodeToString([]byte(secret))),
		strings.Join(strings.Split(secret, ""), "\x00"), // ASCII in UTF-16 of either byte order
	}
	// Base64 has three alignments. Only whole groups do not depend on what is beside them.
	for skip := range 3 {
		whole := secret[skip:]
		if whole = whole[:len(whole)/3*3]; len(whole) >= minSecret {
			forms = append(forms, base64.StdEncoding.EncodeToString([]byte(whole)), base64.URLEncoding.EncodeToString([]byte(whole)))
		}
	}
	return forms
}
