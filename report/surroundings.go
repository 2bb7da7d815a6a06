package report

import (
	"bytes"
	"slices"
	"strings"
)

// SecretsAround returns the secrets that reach into an excerpt of data, by what
// stands before them there. The difference that it shows is at data[start].
func SecretsAround(data []byte, start int, excerpt string) []string {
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
	secrets := append(secretsInText(text), passphrase(words[:strings.LastIndexByte(words, ' ')+1])...)
	return slices.DeleteFunc(secrets, func(secret string) bool {
		return !strings.Contains(text[max(0, from-len(secret)):], secret)
	})
}
