package debian

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/diffing"
)

// drift lists the signs, in the differences, that the published package was built with other tools.
func (s installation) drift(differences []diffing.Difference) []string {
	var signs []string
	places := map[string][]string{}
	for _, d := range differences {
		sign := s.signOfDrift(d)
		if sign == "" {
			continue
		}
		if places[sign] == nil {
			signs = append(signs, sign)
		}
		places[sign] = append(places[sign], memberOf(d))
	}
	for i, sign := range signs {
		files := slices.Compact(places[sign])
		if signs[i] = files[0] + ": " + sign; len(files) > 1 {
			signs[i] = fmt.Sprintf("%s and %d more: %s", files[0], len(files)-1, sign)
		}
	}
	return signs
}

func (s installation) signOfDrift(d diffing.Difference) string {
	published, rebuilt := versionAt(d.First), versionAt(d.Second)
	switch {
	case published != "" && published != rebuilt && len(s.sources[rebuilt]) > 0:
		return fmt.Sprintf("built with %s %s, and rebuilt with %s", strings.Join(s.sources[rebuilt], " or "), published, rebuilt)
	case followsDebugInformation(d):
		return "another build ID, as comes of another compiler, C library or build path"
	case d.Format == diffing.ELF && d.Reordered && slices.Contains(d.Inside, ".dynstr"):
		return "the same dynamic symbols in another order, as comes of another linker"
	}
	return ""
}

// versionAt returns the version number in which a side's change begins, or "".
func versionAt(side diffing.Side) string {
	inVersion := func(c rune) bool {
		return '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || strings.ContainsRune(".+~:-", c)
	}
	at := min(max(side.Start, 0), len(side.Data))
	before, after := side.Data[:at], side.Data[at:]
	word := string(side.Data[len(bytes.TrimRightFunc(before, inVersion)) : len(side.Data)-len(bytes.TrimLeftFunc(after, inVersion))])
	word = strings.TrimFunc(word, func(c rune) bool { return c < '0' || c > '9' })
	if !strings.Contains(word, ".") {
		return ""
	}
	return word
}

// followsDebugInformation tells whether d is in a checksum of what was stripped from a program.
func followsDebugInformation(d diffing.Difference) bool {
	return d.Field == diffing.FieldBuildID || d.Field == diffing.FieldDebugLink
}

// showsPath tells whether the rebuild's path may be behind each of the differences.
func showsPath(differences []diffing.Difference, path string) bool {
	return len(differences) > 0 && !slices.ContainsFunc(differences, func(d diffing.Difference) bool {
		return !followsDebugInformation(d) && !bytes.Contains(d.Second.Data, []byte(path))
	})
}
