package report

import (
	"regexp"
	"strings"
	"sync"
)

// placeholder matches a value that has yet to be filled in, or that says there is none.
var placeholder = sync.OnceValue(func() *regexp.Regexp {
	const (
		variable = `\$+(?:[A-Z_][A-Z\d_]*\b|[a-z_]+$)|@\w+@|%(?:\(\w+\))?[sdvq](?:\W|$)|\{[{%]|#?\{[\w.()]*(?:\}\W*)?$|<[\w -]+>$`
		remark   = `(?i:required|optional|missing|unset|undefined|empty|invalid|expired|string|enabled|disabled|` +
			`error|warning|command|permission|cannot|\W?(?:redacted|hidden|masked)\W?)[.:]?$`
	)
	return regexp.MustCompile("^(?:" + variable + "|" + remark + ")")
})

// programText matches a value without quotes that is part of a program, or a file's line number.
var programText = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:[:=]|[\[{]['"\s]|\d+:\d*[: ]|await |[A-Za-z_][\w:]*(?:\.\w+)*!?(?:\([\pL_.]*[()'", ]|\(\d+\)|\[['"\d])|` +
		`(?:self|this|args|config|os|process|sys)\.\w|[A-Za-z_.]+ [+%] )`)
})

// copiedVariable matches what follows the name in "token = other;".
var copiedVariable = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^ += +[A-Za-z_.]+;`) })

// parserComplaint matches what stands before a "token" that is a word of a program.
var parserComplaint = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(?:expected|unrecogni[sz]ed|illegal) $`)
})

// longestCode bounds the text that is looked at for each label of a long line.
const longestCode = 200

// endsString tells whether the quote that rest starts with closes the string that
// holds the label, as in print("token: " + name).
func endsString(before, rest string) bool {
	return strings.Count(before, rest[:1])%2 == 1 && afterString().MatchString(rest[1:min(len(rest), longestCode)])
}

var afterString = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:[ ),;$]|\+[\w. ]*[+()])`) })
