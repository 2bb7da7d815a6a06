// Package script knows what an editor can do to a script that keeps it from running.
package script

import "strings"

// Damage says what is wrong with a file that starts with head, as the rest of a
// sentence about it, and what to do. Both are empty if nothing is.
func Damage(head string) (fault, advice string) {
	switch line, _, _ := strings.Cut(head, "\n"); {
	case strings.HasPrefix(line, "\xef\xbb\xbf#!"):
		return `has a byte order mark, which hides its "#!" line`, "Save it as UTF-8 without one."
	case strings.HasSuffix(line, "\r") && !strings.Contains(line, "\x00"):
		return "has CRLF line ends", `Convert it with dos2unix, and keep it so with "eol=lf" in .gitattributes.`
	}
	return "", ""
}
