package redact

import (
	"bytes"
	"net/url"
	"slices"
	"strings"
)

// InWords returns the secrets in an environment or a command line.
func InWords(words []string) []string {
	secrets := inOptions(words)
	for _, word := range words {
		name, value, _ := strings.Cut(word, "=")
		secrets = append(append(secrets, named(name, value)...), InText(word)...)
	}
	return secrets
}

// InText returns the secrets that text gives away. It may be a variable's value, a
// shell's command, or a line of a log or of an artifact.
func InText(text string) []string {
	secrets := slices.Concat(afterNames(text), inCommands(text))
	for _, at := range inURLs(text) {
		for part := range strings.SplitSeq(text[at[0]:at[1]], ":") {
			decoded, _ := url.PathUnescape(part)
			secrets = append(secrets, part, decoded)
		}
	}
	return secrets
}

// Around returns the secrets that reach into an excerpt of data, by what stands
// before them there. The difference that it shows is at data[start].
func Around(data []byte, start int, excerpt string) []string {
	// A signed token may take a few thousand bytes.
	const back, ahead, lineEnds = 4096, 16, "\n\x00"
	start = min(max(start, 0), len(data))
	earliest := max(0, start-len(excerpt))
	from := bytes.Index(data[earliest:min(len(data), start+len(excerpt))], []byte(excerpt))
	if from < 0 {
		return nil
	}
	from += earliest
	lineStart := max(0, from-back)
	lineStart += bytes.LastIndexAny(data[lineStart:from], lineEnds) + 1
	text := string(data[lineStart:min(len(data), from+len(excerpt)+ahead)])
	from, start = from-lineStart, max(0, start-lineStart)

	// A password of several words ends before the difference, which is the evidence.
	words := text[strings.LastIndexAny(text[:start], lineEnds)+1 : start]
	secrets := append(InText(text), passphrase(words[:strings.LastIndexByte(words, ' ')+1])...)
	return slices.DeleteFunc(secrets, func(secret string) bool {
		return !strings.Contains(text[max(0, from-len(secret)):], secret)
	})
}

var (
	// inURL matches, as its one group that is not empty, a token that stands for the
	// user's name in a web address, the password in any URL, or the key of a chat's webhook.
	inURL = pattern(`https?://([^\s/:@'"]{20,}(?::[^\s/'"]*)?)@|://[^\s/:@'"]*:([^\s/'"]+)@|` +
		`https://(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/([\w/-]{20,})`)
	// issued matches a token by the prefix that its issuer gives it for this purpose.
	issued = pattern(`^(?:(?:gh[pousr]|github_pat|[sr]k_(?:live|test)|whsec|dop_v1|dckr_pat|shp(?:at|ss|ca))_[\w-]{8,}|` +
		`(?:gl(?:pat|rt|dt|cbt|ptt)|xox[abepsr]|xapp|sk-(?:ant|proj)|AGE-SECRET-KEY)-[\w-]{12,}|(?:pypi-AgE|AIza)[\w-]{20,}|` +
		`(?:hv[sb]|ya29|SG)\.[\w-]{20,}[\w.-]*|eyJ[\w-]{10,}\.eyJ[\w-]+\.[\w-]+|(?:npm_|hf_|rubygems_|sk-)[A-Za-z\d]{30,}|A[KS]IA[A-Z\d]{16}\b)`)
	// link matches what leads from a label to its value: in a declaration with a type,
	// an XML attribute, JSON, YAML, TOML, INI, make and printed maps.
	link = pattern(`^(?:(?:\[\d*\]|: *&?(?:'static )?(?i:str|string)| string) *= *|"\s+value=|(?:\\?['"]\]?)?[ \t]*(?:=>|[:?]?=|:)[ \t]*\[?)`)
	// architecture matches what follows a package's name in base-passwd:amd64=3.6.1.
	architecture = pattern(`^:(?:a(?:md|rm)64|i386|arm(?:el|hf)|ppc64el|riscv64|s390x|all|any|native)(?:[=\s,]|$)`)
	// quoted matches a string as its one group that is not empty. Its end may have
	// been cut off, and it may itself be within a string.
	quoted      = pattern(`^(?:"((?:[^"\\\x00\n]|\\.)*)|'([^'\x00\n]*)|\\"((?:[^"\\\x00\n]|\\[^"])*))`)
	afterString = pattern(`^(?:[ ),;$]|\+[\w. ]*[+()])`)
	// bare matches a value with no quotes, and assigned one that follows NAME= in a command or a URL.
	bare     = pattern(`^(?:(?:[^\s'"=]+=[^\s'"]*; +)*(?:[^\x00-\x20'"<]|'\w)+)`)
	assigned = pattern(`^(?:'[^']*'|"[^"]*"|[^\s\x00;&|'"-][^\s\x00;&|'"]*)`)
	scheme   = pattern(`^(?i:bearer|basic|token|negotiate|ntlm|api-?key) +`)
	// expression matches a value that a shell, make or a program has yet to work out.
	// It is no secret, and may be the very leak that a report points at.
	expression = pattern("^(?:\"?[$`=]|" + `[\pL_.]+\(|\pL[\w.]*\([\pL_.]*[()]|(?:[a-z_]+(?:\.[a-z_]+)+|True|False|None)[),])`)
	// code is the same for the value of a label: a call, an index, a variable or a line's number.
	code = pattern(`^(?:[:=]|[\[{]['"\s]|\d+:\d*[: ]|await |[A-Za-z_][\w:]*(?:\.\w+)*!?(?:\([\pL_.]*[()'", ]|\(\d+\)|\[['"\d])|` +
		`(?:self|this|args|config|os|process|sys)\.\w|[A-Za-z_.]+ [+%] )`)
	// placeholder matches a value that has yet to be filled in.
	placeholder = pattern(`^(?:\$+(?:[A-Z_][A-Z\d_]*\b|[a-z_]+$)|@\w+@|%(?:\(\w+\))?[sdvq](?:\W|$)|\{[{%]|#?\{[\w.()]*(?:\}\W*)?$)`)
	// passwordLine matches a line of YAML or INI with a password of several words, as its group.
	passwordLine = pattern(`(?i)^[\s-]*[\w.-]*pass(?:word|phrase) *(?::| =) +([^\s'"$]+(?: [^\s#:='"$]+)+)(?:\s|$)`)
)

func inURLs(s string) (spans []span) {
	if strings.Contains(s, "://") && (strings.Contains(s, "@") || strings.Contains(s, "hooks")) {
		for _, match := range inURL().FindAllStringSubmatchIndex(s, -1) {
			spans = append(spans, span{max(match[2], match[4], match[6]), max(match[3], match[5], match[7])})
		}
	}
	return spans
}

func inName(c byte) bool {
	return c|0x20 >= 'a' && c|0x20 <= 'z' || c >= '0' && c <= '9' || c == '_' || c == '.' || c == '-'
}

// afterNames goes through the names in text, and returns those that are tokens
// and the secrets that follow the others.
func afterNames(text string) (secrets []string) {
	const lookBack = 80
	for end := 0; end < len(text); end++ {
		start := end
		for end < len(text) && inName(text[end]) {
			end++
		}
		name := text[start:end]
		if len(name) < len("key") {
			continue
		}
		secrets = append(secrets, issuedIn(name)...)
		if end == len(text) || !strings.ContainsAny(text[end:end+1], "=:>[ \t'\"\\") || !mayBeSecret(name) {
			continue
		}
		before := text[max(0, start-lookBack):start]
		values, used := valueOf(before[strings.LastIndexAny(before, "\n\x00")+1:], name, text[end:])
		secrets, end = append(secrets, values...), end+max(used-1, 0)
	}
	return secrets
}

// issuedIn returns the token that a name is, or that follows a dash or a dot in it.
func issuedIn(name string) []string {
	// Each prefix starts with one of these pairs.
	const shortest, starts = 12, "gh gi gl sk rk wh do dc sh xo xa AG py AI np hf ru AK AS hv ya SG ey"
	for i := 0; i+shortest <= len(name); i++ {
		if (i == 0 || name[i-1] < '0' || name[i-1] == '_') && strings.Contains(starts, name[i:i+2]) {
			if token := issued().FindString(name[i:]); token != "" {
				return []string{token}
			}
		}
	}
	return nil
}

// valueOf returns the secret that follows a name, and how much of the rest that takes.
func valueOf(before, name, rest string) (secrets []string, used int) {
	if value, ok := strings.CutPrefix(rest, "="); ok && !strings.HasPrefix(value, " ") && !strings.HasPrefix(value, ">") {
		if expression().MatchString(value) {
			return nil, 0
		}
		value = assigned().FindString(value)
		if secrets = named(name, literalPart(value)); secrets != nil {
			used = 1 + len(value)
		}
		return secrets, used
	}
	lead := linkOf(before, name, rest)
	if lead == "" {
		return nil, 0
	}
	rest = rest[len(lead):]
	value := ""
	if match := quoted().FindStringSubmatch(rest); match != nil {
		// In print("token: " + name) the quote ends a string.
		if strings.Count(before+lead, rest[:1])%2 == 0 || !afterString().MatchString(rest[1:]) {
			value, used = strings.Join(match[1:], ""), len(match[0])
			value = value[len(scheme().FindString(value)):]
		}
	} else if !code().MatchString(rest) {
		used = len(scheme().FindString(rest))
		value = bare().FindString(rest[used:])
		used += len(value)
		// In a sentence or a program, a mere word after a label is no more than that.
		isWord := len(value) < 16 && !strings.ContainsAny(value, "0123456789")
		inSentence := strings.Trim(before, " \t-") != "" && !strings.ContainsAny(before, "<{,") && !strings.Contains(before, "login ")
		if isWord && (inSentence || strings.Contains(lead, `"`) || strings.Contains(lead, "=") && strings.HasSuffix(value, ";") || strings.EqualFold(name, "bearer")) {
			return nil, 0
		}
		value = strings.TrimRight(strings.TrimSuffix(value, `\n`), ",;)]}")
	}
	if value = literalPart(value); value == "" || placeholder().MatchString(value) || isSetting(name, value) {
		return nil, 0
	}
	return []string{value}, len(lead) + used
}

// linkOf returns what leads from a name to its value, if the name is a secret's label.
func linkOf(before, name, rest string) string {
	blanks := rest[:len(rest)-len(strings.TrimLeft(rest, " \t"))]
	switch {
	case strings.EqualFold(name, "bearer"):
		return blanks
	case strings.HasSuffix(before, "/"), !secretLabel().MatchString(name) && (!strings.EqualFold(name, "key") || !secretLabel().MatchString(before+name)):
		return ""
	case architecture().MatchString(rest):
		return ""
	case rest[0] == '>' && strings.Contains(before, "<"):
		return ">"
	case strings.HasSuffix(before, "define "), name == "password" && strings.Contains(before, "login "): // C and .netrc
		return max(blanks, link().FindString(rest))
	}
	return link().FindString(rest)
}

// literalPart returns a value up to the command or variable that a shell or make
// would put in it, which may be the very leak that a report points at.
func literalPart(value string) string {
	for _, opening := range []string{"$(", "${", "`"} {
		value, _, _ = strings.Cut(value, opening)
	}
	return value
}

// passphrase returns the password that takes up the rest of a line, if it has one.
func passphrase(line string) []string {
	if strings.Contains(line, "ass") || strings.Contains(line, "ASS") {
		if match := passwordLine().FindStringSubmatch(line); match != nil && !code().MatchString(match[1]) {
			return match[1:]
		}
	}
	return nil
}
