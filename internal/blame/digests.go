package blame

import (
	"cmp"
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

// digestsOf maps the start of each digest of a differing artifact to its name.
func digestsOf(tree string, files []diffing.File) map[string]string {
	budget := int64(256 << 20) // Past it, rebuilds find what a digest follows from.
	digests := map[string]string{}
	for _, file := range files {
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

// explainDigests finds the digests of files and members that differ.
func (s *scanner) explainDigests(c *change) {
	if !c.inString(0) && !c.inString(1) {
		return
	}
	if name := cmp.Or(s.coverListed(c), s.buildIDs.cover(c), s.coverComputed(c), c.coverInstalledSize()); name != "" {
		l := c.leakAt(c.at)
		l.follows = name
		c.leaks = append(c.leaks, l)
	}
}

// coverListed explains the lines of a list of checksums that name something that
// differs, and returns one such name. What they name need not be there to be hashed.
func (s *scanner) coverListed(c *change) (source string) {
	const longestLine, mostFields, shortestDigest = 400, 6, 27
	own := namesOf(c.file, c.diff)
	for side, data := range c.data {
		done := 0
		for _, piece := range c.pieces(side) {
			if piece.start < done {
				continue
			}
			line := lineAround(data, piece, longestLine)
			done = line.end
			fields := strings.FieldsFunc(c.text(side, line), func(r rune) bool { return strings.ContainsRune(" \t,\"'*=:()", r) })
			if len(fields) > mostFields || !slices.ContainsFunc(fields, func(f string) bool { return len(f) >= shortestDigest && !strings.Contains(f, ".") }) {
				continue
			}
			for _, field := range fields {
				name := path.Base(field)
				if name = cmp.Or(s.buildIDs[strings.TrimSuffix(name, ".debug")], name); s.differing[name] && name != own[len(own)-1] {
					source = name
					c.cover(side, line)
				}
			}
		}
	}
	return source
}

// coverComputed explains a change that is a digest of an artifact, or the start of
// one, and returns the artifact's name.
func (s *scanner) coverComputed(c *change) string {
	const longest = 128
	if size := c.at[0].len(); size < digestPrefix || size > longest || c.explained() {
		return ""
	}
	text := c.text(0, c.at[0])
	if strings.ContainsAny(text, " \t\n,;:.") {
		return "" // There is more to it than a digest.
	}
	name := s.digests()[text[:digestPrefix]]
	if name != "" {
		c.cover(0, c.at[0])
		c.cover(1, c.at[1])
	}
	return name
}

// coverInstalledSize explains a Debian package's own size if its files differ, and
// returns the package's name.
func (c *change) coverInstalledSize() string {
	line := c.text(0, lineAround(c.data[0], c.at[0], len("Installed-Size: ")))
	if !strings.HasPrefix(line, "Installed-Size: ") {
		return ""
	}
	for i, d := range c.file.Differences {
		if len(d.Inside) > 1 && strings.HasPrefix(d.Inside[0], "data.tar") && !d.Follows {
			c.cover(0, c.at[0])
			c.cover(1, c.at[1])
			names := namesOf(c.file, &c.file.Differences[i])
			return names[2]
		}
	}
	return ""
}

// differingNames returns the base names of the files and members whose digests may differ.
func differingNames(files []diffing.File) map[string]bool {
	names := map[string]bool{}
	for i, file := range files {
		for j, d := range file.Differences {
			isTime := d.Field == diffing.FieldHeaderTime || d.Field == diffing.FieldMtime
			if d.Kind != diffing.Metadata || d.Format == diffing.ELF || isTime {
				for _, name := range namesOf(&files[i], &file.Differences[j]) {
					names[name] = true
				}
			}
		}
	}
	return names
}
