package blame

import (
	"cmp"
	"maps"
	"path"
	"strings"

	"github.com/sandrepro/sandrepro/diffing"
)

// buildIDs maps each build id that differs, on either side, to the name of the
// program or debug file that shows why. The id is in both of those, and names
// the second, so one leak would otherwise look like several.
type buildIDs map[string]string

// idFolder is how much of an id names the folder of its debug file. The rest names the file.
const idFolder = 2

func newBuildIDs(files []diffing.File) buildIDs {
	ids := buildIDs{}
	for i := range files {
		for j := range files[i].Differences {
			d := &files[i].Differences[j]
			if d.Field != diffing.FieldBuildID {
				continue
			}
			names := (&leak{file: &files[i], diff: d}).names()
			for _, id := range [...]string{string(d.First.Data), string(d.Second.Data)} {
				if len(id) > distinctLength && (ids[id] == "" || d.Follows) {
					owner := names[max(len(names)-2, 0)]
					ids[id], ids[id[idFolder:]], ids[".build-id/"+id[:idFolder]] = owner, owner, owner
				}
			}
		}
	}
	return ids
}

// follows returns the owner of the id that a whole difference is about, if it is.
func (ids buildIDs) follows(l *leak) string {
	names := l.names()
	own := names[max(len(names)-2, 0)]
	switch last := names[len(names)-1]; {
	case l.diff.Field == diffing.FieldBuildID && ids[l.text(0)] != own:
		return ids[l.text(0)]
	case last == ".gnu_debuglink" && l.diff.Format == diffing.ELF:
		for _, word := range wordList(l.text(0)) {
			if ids[word] != "" {
				return ids[word]
			}
		}
	case len(last) == idFolder && len(l.diff.Inside) > 0:
		folder := path.Clean(l.diff.Inside[len(l.diff.Inside)-1])
		return ids[path.Join(path.Base(path.Dir(folder)), last)]
	case l.diff.Field == diffing.FieldName:
		return ids[strings.TrimSuffix(last, ".debug")]
	}
	return ""
}

// foldDebugNoise lets the noise in debug information follow from the leaks in the
// program that it describes, which is its own file or has the same build id.
func foldDebugNoise(files []diffing.File, leaks []leak) []leak {
	idOf := map[string]string{}
	// became holds the second id of each program, as opposed to a debug file.
	became, mismatched := map[string]string{}, map[string]pair[string]{}
	for i := range files {
		for j := range files[i].Differences {
			if d := &files[i].Differences[j]; d.Field == diffing.FieldBuildID {
				member, ids := memberOf(&leak{file: &files[i], diff: d}), pair[string]{string(d.First.Data), string(d.Second.Data)}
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
	program := func(l *leak) string { return cmp.Or(idOf[memberOf(l)], memberOf(l)) }
	// A debug file keeps the sizes of the program's sections without their bytes.
	describes := func(l *leak) bool {
		if _, wrongPair := mismatched[memberOf(l)]; wrongPair {
			return l.cause == "" || l.shape == reordered
		}
		return l.cause == "" && l.shape == noise && (inDebugSection(l) || l.diff.Format == diffing.ELF && l.diff.Field == diffing.FieldSize)
	}
	leaky := map[string]string{}
	for _, l := range leaks {
		if l.diff.Format == diffing.ELF && l.follows == "" && !describes(&l) {
			leaky[program(&l)] = path.Base(l.file.Path)
		}
	}
	for i := range leaks {
		if l := &leaks[i]; l.follows == "" && describes(l) {
			l.cause, l.follows = "", leaky[program(l)]
		}
	}
	return leaks
}

// cover explains the ids in a text, with the list that they are sorted into, and
// returns the owner of one.
func (ids buildIDs) cover(c *change) (owner string) {
	if len(ids) == 0 {
		return ""
	}
	for side, data := range c.data {
		for _, piece := range c.pieces(side) {
			if name := ids[c.text(side, piece)]; name != "" {
				owner = name
				c.cover(side, stretchOf(data, piece, func(b byte) bool { return isHexDigit(b) || b == ' ' || b == '/' }))
			}
		}
	}
	return owner
}
