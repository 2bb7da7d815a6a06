package home

import (
	"os"
	"regexp"
	"strings"

	"github.com/sandrepro/sandrepro/internal/tree"
)

// setting is a line of a configuration file that moves a store or a cache. The
// build gets the file without it.
type setting struct {
	file string
	// pattern's one group is the value.
	pattern string
	// moves is the folder of the home that the value stands for, if builds need it.
	moves string
}

func settings() []setting {
	const cargoOutput = `(?m)^\s*(?:build\.)?(?:target|build)-dir\s*=(.*)$`
	return []setting{
		{".config/go/env", `(?m)^GO(?:CACHE|CACHEPROG|TMPDIR|BIN)=(.*)$`, ""},
		{".config/go/env", `(?m)^GOPATH=(.*)$`, "go"},
		{".config/go/env", `(?m)^GOMODCACHE=(.*)$`, "go/pkg/mod"},
		{".cargo/config", cargoOutput, ""},
		{".cargo/config.toml", cargoOutput, ""},
		{".npmrc", `(?m)^\s*cache\s*=(.*)$`, ".npm"},
		{".m2/settings.xml", `<localRepository>([^<]*)</localRepository>`, ".m2/repository"},
	}
}

// takeOut removes a setting from the builds' copy of its file, and notes the folder that it moves.
func (h *Home) takeOut(s setting) {
	text, rewritten := h.rewritten[s.file]
	if !rewritten {
		text, _ = os.ReadFile(h.locate(s.file))
	}
	if len(text) == 0 {
		return
	}
	pattern, home := regexp.MustCompile(s.pattern), h.roots["."]
	expand := strings.NewReplacer("${user.home}", home, "${HOME}", home, "~/", home+"/")
	for _, match := range pattern.FindAllSubmatch(text, -1) {
		h.rewritten[s.file] = pattern.ReplaceAll(text, nil)
		if dir := expand.Replace(strings.Trim(string(match[1]), " \t\r\n\"'")); s.moves != "" && tree.Reachable(dir) {
			h.move(s.moves, dir)
		}
	}
}
