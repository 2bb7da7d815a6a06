package diffing

import (
	"bytes"
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"io"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A checksum list, a package's control file and a debug file's name each mirror
// something else that differs, mostly in another file. This finds what.

const (
	// digestPrefix is how much of a digest identifies it.
	digestPrefix = 8
	// hashBudget bounds the bytes that are hashed to find whose digest a word is.
	hashBudget = 256 << 20
)

// idPattern matches a build id, alone or as the path of a debug file, and the folder of such a file.
var idPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\.build-id/[0-9a-f]{2}(?:/[0-9a-f]*)?|[0-9a-f]{14,}`)
})

// A chain is a file's path, then the members that lead to something in it.
type chain = []string

type mirrors struct {
	// changed holds the files and members that differ, by base name.
	changed map[string]chain
	// ids holds the programs whose build id differs, by each way to write either id.
	ids map[string]chain
	// digests holds the files that differ, by the start of each of their digests.
	digests func() map[string]chain
}

// markMirrors sets [Difference.DigestOf]. locate says where a file of the first side lies.
func markMirrors(files []File, locate func(string) string) {
	m := mirrors{changed: map[string]chain{}, ids: map[string]chain{}}
	m.digests = sync.OnceValue(func() map[string]chain { return digestsOf(files, locate) })
	for _, file := range files {
		for _, d := range file.Differences {
			m.note(file.Path, d)
		}
	}
	for _, file := range files {
		for i, d := range file.Differences {
			if !d.Follows && !d.Reordered {
				file.Differences[i].DigestOf = m.sourceOf(file, d)
			}
		}
	}
}

func (m *mirrors) note(file string, d Difference) {
	whole := append(chain{file}, changedMembers(d)...)
	for i, name := range whole {
		if !d.Follows && m.changed[path.Base(name)] == nil {
			m.changed[path.Base(name)] = whole[: i+1 : i+1]
		}
	}
	for _, id := range [2]string{string(d.First.Data), string(d.Second.Data)} {
		// A program and its debug file have one id. It belongs to the one that shows why it differs.
		if d.Field == FieldBuildID && len(id) > digestPrefix && (d.Follows || m.ids[id] == nil) {
			for _, form := range [...]string{id, id[2:], ".build-id/" + id[:2] + "/" + id[2:], ".build-id/" + id[:2] + "/", ".build-id/" + id[:2]} {
				m.ids[form] = holderOf(file, d)
			}
		}
	}
}

// holderOf returns the file or member whose content has a difference.
func holderOf(file string, d Difference) chain {
	whole := append(chain{file}, d.Inside...)
	if d.Format == ELF && len(d.Inside) > 0 {
		return slices.Clip(whole[:len(whole)-1])
	}
	return whole
}

func (m *mirrors) sourceOf(file File, d Difference) chain {
	holder, first, second := holderOf(file.Path, d), d.First.Data, d.Second.Data
	switch {
	case d.Field == FieldBuildID:
		if owner := m.ids[string(first)]; !slices.Equal(owner, holder) {
			return owner
		}
		return nil
	case d.Field == FieldDebugLink:
		name, _, _ := strings.Cut(string(first), " ")
		return firstOf(m.ids[strings.TrimSuffix(name, ".debug")], m.changed[name])
	case isOneSided(d):
		return m.ids[idPattern().FindString(string(first)+string(second))]
	case d.Kind == Text && bytes.HasPrefix(first, []byte("Installed-Size: ")) && bytes.Count(first, newline) == 1:
		return packedIn(file)
	case d.Kind == Binary:
		first, second = changedWords(d.First), changedWords(d.Second)
	case d.Kind == Metadata && d.Field != FieldName && d.Field != FieldLinkTarget:
		return nil
	}
	if max(len(first), len(second)) > maxExcerpt/4 || !hasLongWord(first, digestPrefix) && !hasLongWord(second, digestPrefix) {
		return nil
	}
	a, sourceA := m.withoutMirrors(first, holder)
	b, sourceB := m.withoutMirrors(second, holder)
	// A list of build ids is sorted, so one that changes may move.
	if without := strings.NewReplacer(" \x01", ""); without.Replace(a) == without.Replace(b) {
		return firstOf(sourceA, sourceB)
	}
	return m.hashedFile(d)
}

func firstOf(a, b chain) chain {
	if a != nil {
		return a
	}
	return b
}

// withoutMirrors blanks the build ids in text, and the digests and sizes in each
// line that names something that differs. It returns one of those things.
func (m *mirrors) withoutMirrors(text []byte, holder chain) (rest string, source chain) {
	var out []byte
	for line := range bytes.Lines(text) {
		line = idPattern().ReplaceAllFunc(line, func(id []byte) []byte {
			if owner := m.ids[string(id)]; owner != nil {
				source = owner
				return []byte{1}
			}
			return id
		})
		if name := namedIn(string(line), path.Base(holder[len(holder)-1]), m.changed); name != "" {
			line, source = withoutDigests(line), m.changed[name]
		} else if bytes.Contains(line, []byte("/\x01.debug")) && hasLongWord(line, shortestDigest) {
			continue // A list is sorted by these names, so the line has moved too.
		}
		out = append(out, line...)
	}
	return string(out), source
}

// packedIn returns a file of a Debian package that differs, which its size follows from.
func packedIn(file File) chain {
	for _, d := range file.Differences {
		if len(d.Inside) > 1 && strings.HasPrefix(d.Inside[0], "data.tar") && !d.Follows && d.Kind != Metadata {
			return chain{file.Path, d.Inside[0], d.Inside[1]}
		}
	}
	return nil
}

// hashedFile returns the file whose digest, or the start of it, is all of a change.
func (m *mirrors) hashedFile(d Difference) chain {
	const longest = 2 * sha512.Size
	word := string(changedWords(d.First))
	if len(word) < digestPrefix || len(word) > longest || strings.ContainsAny(word, " \t\n,;:.") {
		return nil
	}
	// A date or a name is not worth hashing every file for.
	if isHex := strings.Trim(word, "0123456789abcdef") == ""; strings.Trim(word, "0123456789") == "" || !isHex && len(word) < shortestDigest {
		return nil
	}
	return m.digests()[word[:digestPrefix]]
}

func digestsOf(files []File, locate func(string) string) map[string]chain {
	digests, budget := map[string]chain{}, int64(hashBudget)
	for _, file := range files {
		info, err := os.Lstat(locate(file.Path))
		// No file holds its own digest.
		if err != nil || len(files) == 1 || !info.Mode().IsRegular() || info.Size() > budget || info.Size() == 0 {
			continue
		}
		budget -= info.Size()
		for _, sum := range sumsOf(locate(file.Path)) {
			for _, text := range [...]string{hex.EncodeToString(sum), base64.StdEncoding.EncodeToString(sum), base64.URLEncoding.EncodeToString(sum)} {
				digests[text[:digestPrefix]] = chain{file.Path}
			}
		}
	}
	return digests
}

func sumsOf(name string) [][]byte {
	file, err := os.Open(name)
	if err != nil {
		return nil
	}
	defer release(file)
	a, b, c, d := md5.New(), sha1.New(), sha256.New(), sha512.New()
	if _, err := io.Copy(io.MultiWriter(a, b, c, d), file); err != nil {
		return nil
	}
	return [][]byte{a.Sum(nil), b.Sum(nil), c.Sum(nil), d.Sum(nil)}
}
