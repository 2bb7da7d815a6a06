package home

import (
	"regexp"
	"strings"
)

// WithModules returns a Home in which the Go modules that these go.mod and go.sum files
// name are folders, and not links: Go compiles in them, and scripts look through them.
func (h *Home) WithModules(texts []string) *Home {
	next := *h
	next.modules = map[string]bool{}
	capital, module := regexp.MustCompile(`[A-Z]`), regexp.MustCompile(`(?m)([^\s"]+)"? (v[0-9][^\s/]*)(?:\s|$)`)
	for _, text := range texts {
		// The cache spells a capital as "!" and the small letter.
		for _, match := range module.FindAllStringSubmatch(strings.ToLower(capital.ReplaceAllString(text, "!$0")), -1) {
			next.modules[goModules+"/"+match[1]+"@"+match[2]] = true
		}
	}
	return &next
}
