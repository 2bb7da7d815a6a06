package blame

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"hash"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/diffing"
)

// digestPrefix is how much of a digest identifies it.
const digestPrefix = 8

// digestsOf maps the start of each digest of a differing artifact, and of each
// differing build id, to the name of what it was taken of.
func digestsOf(tree string, files []diffing.File) map[string]string {
	budget := int64(256 << 20) // Past it, rebuilds find what a digest follows from.
	digests := map[string]string{}
	for i, file := range files {
		for j, d := range file.Differences {
			if id := string(d.First.Data); d.Field == diffing.FieldBuildID && len(id) >= 2+digestPrefix {
				names := (&leak{file: &files[i], diff: &file.Differences[j]}).names()
				// Debug files are named by all but the id's first byte.
				digests[id[:digestPrefix]], digests[id[2:2+digestPrefix]] = names[0], names[0]
			}
		}
		name := filepath.Join(tree, file.Path)
		info, err := os.Lstat(name)
		if err != nil || !info.Mode().IsRegular() || info.Size() > budget || info.Size() == 0 {
			continue
		}
		budget -= info.Size()
		for _, sum := range sums(name) {
			for _, text := range [...]string{hex.EncodeToString(sum), base64.StdEncoding.EncodeToString(sum), base64.URLEncoding.EncodeToString(sum)} {
				digests[text[:digestPrefix]] = path.Base(file.Path)
			}
		}
	}
	return digests
}

func sums(name string) (sums [][]byte) {
	file, err := os.Open(name)
	if err != nil {
		return nil
	}
	defer file.Close()
	hashes := []hash.Hash{md5.New(), sha1.New(), sha256.New(), sha512.New()}
	if _, err := io.Copy(io.MultiWriter(hashes[0], hashes[1], hashes[2], hashes[3]), file); err != nil {
		return nil
	}
	for _, h := range hashes {
		sums = append(sums, h.Sum(nil))
	}
	return sums
}

// source returns the name of the differing file or member whose digest or size a
// change is, if it is one.
func (s *scanner) source(c *change) string {
	const longest, digestLength = 200, 27
	if c.at[0].len() > longest || !c.inString(0) {
		return ""
	}
	data := c.data[0]
	own := (&leak{file: c.file, diff: c.diff}).names()
	line := c.text(0, lineAround(data, c.at[0], 2*longest))
	fields := strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(" \t,\"'*=:", r) })
	isDigest := func(field string) bool { return len(field) >= digestLength && !strings.Contains(field, ".") }
	// A list of checksums names each file, which need not be there to be hashed.
	if slices.ContainsFunc(fields, isDigest) && !slices.ContainsFunc(c.rest(0), func(word string) bool {
		return number(word) < 0 && !slices.ContainsFunc(fields, func(f string) bool { return isDigest(f) && strings.Contains(f, word) })
	}) {
		for _, field := range fields {
			if name := path.Base(field); s.differing[name] && name != own[len(own)-1] {
				return name
			}
		}
	}
	if c.at[0].len() < digestPrefix {
		return ""
	}
	// A digest that explains only part of the change would hide the rest.
	for _, start := range [...]int{c.at[0].start, c.at[0].start + len("00/")} {
		end := stretchOf(data, span{start, c.at[0].end}, func(b byte) bool { return isAlnum(b) || strings.IndexByte("+/-_=", b) >= 0 }).end
		if start+digestPrefix <= end && end >= c.at[0].end {
			if name := s.digests()[string(data[start:start+digestPrefix])]; name != "" {
				return name
			}
		}
	}
	return ""
}

// growths returns by how much the leaks of a leaf lengthen it, each alone and
// each together with those before it.
func growths(leaks []leak) map[int]bool {
	by, total := map[int]bool{}, 0
	for _, l := range leaks {
		growth := l.at[1].len() - l.at[0].len()
		total += growth
		by[growth], by[total] = true, true
	}
	delete(by, 0)
	return by
}

// isLength tells whether a change is a count that grew as a leak did, or padding.
func (c *change) isLength(growths map[int]bool) bool {
	first, second := c.text(0, c.at[0]), c.text(1, c.at[1])
	if c.touched() && len(first) != len(second) {
		first, second = strings.Join(c.rest(0), ""), strings.Join(c.rest(1), "")
	}
	if len(growths) > 0 && strings.Trim(first+second, " \x00") == "" {
		return true
	}
	if c.diff.Kind != diffing.Binary || len(first) != len(second) {
		return false
	}
	var differing []int
	for i := range len(first) {
		if first[i] != second[i] {
			differing = append(differing, int(int8(second[i]-first[i])))
		}
	}
	return len(differing) == 1 && growths[differing[0]]
}
