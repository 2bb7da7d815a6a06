package decode

import (
	"cmp"
	"maps"
	"path"
	"strings"

	"github.com/sandrepro/sandrepro/diffing"
	"github.com/sandrepro/sandrepro/variations"
)

func inDebugSection(l *Leak) bool {
	n := len(l.Diff.Inside)
	if n == 0 || l.Diff.Format != diffing.ELF {
		return false
	}
	section := l.Diff.Inside[n-1]
	return strings.Contains(section, "debug") || strings.HasSuffix(section, "gopclntab")
}

// InDebugInfo tells whether a leak is the path of a source file that a compiler recorded.
func (l *Leak) InDebugInfo() bool {
	if l.Diff.Format != diffing.ELF || l.Cause != variations.BuildPath && l.Cause != variations.Home {
		return false
	}
	_, after := l.Around()
	return inDebugSection(l) || strings.HasPrefix(after, "/") && strings.Contains(after, ".rs")
}

// foldDebugNoise lets the noise in debug information follow from the leaks in the
// program that it describes, which is its own file or has the same build id.
func foldDebugNoise(files []diffing.File, leaks []Leak) []Leak {
	idOf := map[string]string{}
	// became holds the second id of each program, as opposed to a debug file.
	became, mismatched := map[string]string{}, map[string]pair[string]{}
	for i := range files {
		for j := range files[i].Differences {
			if d := &files[i].Differences[j]; d.Field == diffing.FieldBuildID {
				member, ids := memberOf(&files[i], d), pair[string]{string(d.First.Data), string(d.Second.Data)}
				if idOf[member] = ids[0]; strings.HasSuffix(member, ".debug") {
					mismatched[member] = ids
				} else {
					became[ids[0]] = ids[1]
				}
			}
		}
	}
	// Debug files are paired by likeness, and the ids show where that went wrong.
	maps.DeleteFunc(mismatched, func(_ string, ids pair[string]) bool { return became[ids[0]] == "" || became[ids[0]] == ids[1] })
	program := func(l *Leak) string { return cmp.Or(idOf[l.member()], l.member()) }
	// A debug file keeps the sizes of the program's sections without their bytes.
	describes := func(l *Leak) bool {
		if _, wrongPair := mismatched[l.member()]; wrongPair {
			return l.Cause == "" || l.Shape == Reordered
		}
		text, _ := l.Values()
		return l.Cause == "" && text == "" && (inDebugSection(l) || l.Diff.Format == diffing.ELF && l.Diff.Field == diffing.FieldSize)
	}
	leaky := map[string]string{}
	for _, l := range leaks {
		if l.Diff.Format == diffing.ELF && l.Follows == "" && !describes(&l) {
			leaky[program(&l)] = path.Base(l.File.Path)
		}
	}
	for i := range leaks {
		if l := &leaks[i]; l.Follows == "" && describes(l) {
			l.Cause, l.Follows = "", leaky[program(l)]
		}
	}
	return leaks
}
