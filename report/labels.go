package report

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// A label is a name that says that a secret comes next, as in "password: x". Prose,
// code and compilers' messages have that shape too, so fewer names count than for
// variables: "key", "PASS" and "token.c" do not.
type label struct {
	// name has only lower-case letters and digits.
	name string
	// before is the end of what stands before it on its line, and rest all that follows it.
	before, rest string
}

// labelEndings holds what the name of a label ends with.
const labelEndings = "password passwd passphrase secret token credential credentials bearer apikey secretkey accesskey " +
	"privatekey signingkey deploykey licensekey encryptionkey masterkey accountkey authkey keydata storepass keypass"

// shortLabels holds the words that count only when they stand alone: "bypass" does not.
const shortLabels = "pass|pwd|auth|psk|jwt|dsn"

var shortLabel = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:^|[_.-])(?:` + shortLabels + `)$|[_.-](?i:` + shortLabels + `)$|[a-z](?:Pass|Pwd)$`)
})

// A labelForm is one way to write a label and its value.
type labelForm struct {
	// before matches the text before the name, and link what leads from the name to the value.
	before, link *regexp.Regexp
	// value matches one that has no quotes, as its first group.
	value *regexp.Regexp
}

var labelForms = sync.OnceValue(func() []labelForm {
	const word = `^((?:[^\x00-\x20'"]|'\w)+)`
	form := func(before, link, value string) labelForm {
		return labelForm{regexp.MustCompile(before + "$"), regexp.MustCompile("^(?:" + link + ")"), regexp.MustCompile(value)}
	}
	return []labelForm{
		// A declaration with a type, and an XML element with a name and a value.
		form(``, `(?:\[\d*\]|: *&?(?:'static )?(?i:str|string)| string) *= *`, `^(\d+)`),
		form(`(?:key|name)="`, `"\s+value=`, `^(\d+)`),
		// JSON and printed maps. A bare word there is a program's variable.
		form(`['"]`, `\\?['"]\]?[ \t]*(?:=>|[:=])[ \t]*\[?`, `^(\d+)`),
		// YAML, TOML, INI and messages, but not "/etc/passwd: denied". NAME=value is a variable's.
		form(`(?:^|[^/])`, `[ \t]*(?::=|=>|:)[ \t]*|[ \t]+\??=[ \t]*|=[ \t]+`, word),
		form(`<(?:\w+:)?`, `>`, `^([^<\n]+)`),
		form(`#\s*define\s+`, `[ \t]+`, `^(\d+)`),
		form(`\blogin\s+\S+\s+`, `[ \t]+`, word), // .netrc
	}
})

// bearerValue matches the credential after "Bearer", but not a word of a sentence.
var bearerValue = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^ +([\w.~+/=-]*\d[\w.~+/=-]*|[\w.~+/=-]{16,})`)
})

// quotedValue matches a string, as its one group that is not empty. Its end may
// have been cut off, and it may itself be within a string.
var quotedValue = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:"((?:[^"\\\x00\n]|\\.)*)|'([^'\x00\n]*)|\\"((?:[^"\\\x00\n]|\\[^"])*))`)
})

// labelledSecrets returns the values of the labels in text.
func labelledSecrets(text string) []string {
	const lookBack = 80
	var secrets []string
	for at := 0; at < len(text); {
		length := strings.IndexFunc(text[at:], func(r rune) bool { return !inName(r) })
		if length < 0 {
			break
		}
		start := at
		at += max(length, 1)
		word := text[start : start+length]
		if strings.EqualFold(word, "key") && strings.HasSuffix(text[:start], " ") {
			// "API key" is one name.
			word = lastName(text[:start-1]) + word
		}
		if name, ok := labelName(word); ok {
			before := text[max(0, start-lookBack):start]
			value, used := label{name, before[strings.LastIndexByte(before, '\n')+1:], text[at:]}.value()
			if value = literalPart(value); value != "" && !placeholder().MatchString(value) && !isSetting(name, value) {
				secrets = append(secrets, value)
			}
			at += used
		}
	}
	return secrets
}

// labelName tells whether word is a label, and returns its name.
func labelName(word string) (string, bool) {
	word = withoutQualifier(word)
	// Most words are ruled out by their last letters, which keeps a log fast.
	const last, allLabels = 3, labelEndings + " " + shortLabels
	if len(word) < last || !strings.Contains(allLabels, strings.ToLower(word[len(word)-last:])) {
		return "", false
	}
	name := strings.Map(func(r rune) rune {
		if strings.ContainsRune("_.-", r) {
			return -1
		}
		return unicode.ToLower(r)
	}, word)
	for ending := range strings.SplitSeq(labelEndings, " ") {
		if strings.HasSuffix(name, ending) {
			return name, true
		}
	}
	return name, shortLabel().MatchString(word)
}

// withoutQualifier drops what only tells one secret from another: password2, token_prod.
func withoutQualifier(word string) string {
	word = strings.TrimRightFunc(word, unicode.IsDigit)
	if i := strings.LastIndexAny(word, "_.-"); i >= 0 {
		qualifiers := [...]string{"", "value", "hash", "prod", "production", "staging", "dev", "old", "new", "base"}
		if slices.Contains(qualifiers[:], strings.ToLower(word[i+1:])) {
			return word[:i]
		}
	}
	return word
}

// value returns what the label stands before, and how much of the rest that takes.
func (l label) value() (value string, used int) {
	if l.name == "bearer" {
		if match := bearerValue().FindStringSubmatch(l.rest); match != nil {
			return match[1], len(match[0])
		}
	}
	if l.name == "token" && parserComplaint().MatchString(l.before) || copiedVariable().MatchString(l.rest) {
		return "", 0
	}
	for _, form := range labelForms() {
		link := form.link.FindString(l.rest)
		if link == "" || !form.before.MatchString(l.before) {
			continue
		}
		rest := l.rest[len(link):]
		if match := quotedValue().FindStringSubmatch(rest); match != nil {
			if endsString(l.before+link, rest) {
				return "", 0
			}
			return strings.Join(match[1:], ""), len(link) + len(match[0])
		}
		if programText().MatchString(rest[:min(len(rest), longestCode)]) {
			continue
		}
		if match := form.value.FindStringSubmatch(rest); match != nil {
			return strings.TrimRight(strings.TrimSuffix(match[1], `\n`), ",;)]}"), len(link) + len(match[0])
		}
	}
	return "", 0
}

// passwordLine matches a line of YAML or INI with a password of several words, as its group.
var passwordLine = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^[\s-]*[\w.-]*pass(?:word|phrase) *(?::| =) +([^\s'"]+(?: [^\s#:='"]+)+)(?:\s|$)`)
})

// passphrase returns the password that takes up the rest of a line, if it has one.
func passphrase(line string) []string {
	if !strings.Contains(line, "ass") && !strings.Contains(line, "ASS") {
		return nil
	}
	match := passwordLine().FindStringSubmatch(line)
	if match == nil || !slices.Contains(labelledSecrets(line), strings.TrimRight(strings.Fields(match[1])[0], ",;")) {
		return nil
	}
	return []string{literalPart(match[1])}
}
