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
)

// secretName matches the names of variables and options that hold secrets. The
// short words count only when they stand alone: GIT_AUTHOR_NAME holds none.
var secretName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)token|secret|passw|passphrase|credential|authorization|webhook|` +
		`(api|access|private|signing|deploy|license|ssh|gpg)key|(store|key|ssh)pass|[_.-]pwd?$|` +
		`(^|[_.-])(keys?|pass|auth|oauth|pat|jwt|dsn|creds?|cookie|psk|bearer)([_.-]|$)`)
})

// urlSecret matches, as its one group that is not empty, a token that stands for
// the user's name in a web address, or the password in any URL.
var urlSecret = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`https?://([^\s/:@'"]{20,}(?::[^\s/'"]*)?)@|://[^\s/:@'"]*:([^\s/'"]+)@`)
})

// assignment matches the start of NAME=value and of --name value within a word,
// which may be a shell's command line or another variable's value.
var assignment = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`[\w.-]+=|--[\w-]+ +`)
})

// assignedValue matches what follows that.
var assignedValue = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:'[^']*'|"[^"]*"|[^\s;&|'"-][^\s;&|'"]*)`)
})

// secretHeader matches an HTTP header with a credential, as curl -H is given it.
var secretHeader = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(?:authorization|-token|api-?key): *(?:(?:bearer|basic|token) +)?([^\s'"]+)`)
})

// minSecret is the length below which a value is too common to mask: hiding each
// "1" or "yes" would ruin a report, and tell what the value is.
const minSecret = 4

// secretsIn returns the secrets in an environment or a command line.
func secretsIn(words []string) []string {
	var secrets []string
	consider := func(name, value string) {
		value = strings.Trim(value, " \t\r\n'\"")
		if !strings.ContainsAny(name, " \t\n/") && secretName().MatchString(name) && !isSetting(name, value) {
			secrets = append(secrets, value)
		}
	}
	for i, word := range words {
		name, value, assigns := strings.Cut(word, "=")
		if !assigns && strings.HasPrefix(name, "--") && i+1 < len(words) && !strings.HasPrefix(words[i+1], "-") {
			value = words[i+1]
		}
		consider(name, value)
		for _, match := range assignment().FindAllStringIndex(word, -1) {
			// The word's own assignment is done, unless more commands follow it.
			if name := strings.TrimRight(word[match[0]:match[1]], "= "); secretName().MatchString(name) && (match[0] > 0 || strings.Contains(word, " ")) {
				consider(name, assignedValue().FindString(word[match[1]:]))
			}
		}
		for _, match := range secretHeader().FindAllStringSubmatch(word, -1) {
			secrets = append(secrets, match[1])
		}
		for _, span := range urlSecrets(word) {
			for part := range strings.SplitSeq(word[span[0]:span[1]], ":") {
				decoded, _ := url.PathUnescape(part)
				secrets = append(secrets, part, decoded)
			}
		}
	}
	return slices.DeleteFunc(secrets, func(secret string) bool { return len(secret) < minSecret })
}

// isSetting tells whether a variable is only about a secret: it switches one on,
// says where one lies, or is a key to sort by or of git's configuration.
func isSetting(name, value string) bool {
	const longestSortKey = 15
	if slices.Contains([]string{"true", "false", "none", "null", "auto"}, strings.ToLower(value)) ||
		strings.TrimLeft(name, "-") == "key" && len(value) <= longestSortKey || strings.HasPrefix(name, "GIT_CONFIG_KEY_") {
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
