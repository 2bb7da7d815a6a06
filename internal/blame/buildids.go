package blame

import (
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
			names := namesOf(&files[i], d)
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
