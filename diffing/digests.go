package diffing

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/sandrepro/sandrepro/diffing/internal/formats"
)

// shortestDigest is the length of an MD5 in base64.
const shortestDigest = 22

// maxPendingDigests bounds the ledger; further lines count as ordinary changes.
const maxPendingDigests = 50_000

// digestPattern matches a digest in hex, or in base64 after its algorithm's name.
var digestPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`[0-9a-f]{32,}|(?i:(?:sha|md5)[\w-]*(?:=|-|: ))[\w+/-]{22,}=*`)
})

// listedSizePattern matches a size beside a digest: in a wheel's RECORD, in a
// Debian checksum list, or in an image's descriptor.
var listedSizePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\x00[, ] *\d+\b|"size": ?\d+`)
})

// onlyDigestsDiffer reports whether two lines are equal but for digests and
// the sizes beside them.
func onlyDigestsDiffer(a, b []byte) bool {
	if len(a) == 0 || len(b) == 0 || len(a) > longLine || len(b) > longLine {
		return false
	}
	// The first two are far quicker than the patterns.
	return (hasLongWord(a, shortestDigest) || bytes.Contains(a, []byte(`"size"`))) && bytes.Equal(withoutDigests(a), withoutDigests(b))
}

func withoutDigests(line []byte) []byte {
	return listedSizePattern().ReplaceAll(digestPattern().ReplaceAll(line, []byte{0}), []byte{0})
}

func hasLongWord(line []byte, shortest int) bool {
	length := 0
	for _, c := range line {
		if length++; !isWordRune(rune(c)) && !strings.ContainsRune("_+/-", rune(c)) {
			length = 0
		} else if length >= shortest {
			return true
		}
	}
	return false
}

// isImageIndex reports whether a member, if it is text, is one of the JSON
// files that tie a container image's layers together by digest.
func isImageIndex(name string) bool {
	name = strings.TrimPrefix(name, "./")
	return slices.Contains([]string{"index.json", "manifest.json", "repositories"}, name) || isNamedByDigest(name)
}

// isNamedByDigest knows the names of an OCI layout and of docker save.
func isNamedByDigest(name string) bool {
	name = strings.TrimPrefix(strings.TrimPrefix(name, "./"), "blobs/sha256/")
	rest := strings.TrimLeft(name, "0123456789abcdef")
	return len(name)-len(rest) == 64 &&
		slices.Contains([]string{"", "/", ".json", ".tar", ".tar.gz", "/json", "/layer.tar", "/VERSION"}, rest)
}

// digestLedger holds lines in which only a digest changed until it is known
// whether the member that they describe differs: md5sums comes before the
// files that it lists.
type digestLedger struct {
	pending []pendingDigest
	held    int             // bytes of the pending lines
	changed map[string]bool // base names of members that differ
	// image is set if a layer or the configuration of an image differs.
	image bool
}

type pendingDigest struct {
	Difference
	// subject is the text that names what was hashed.
	subject string
}

// changedMembers returns the members whose digests a difference changes. A member's
// own mtime or owner is no part of its digest.
func changedMembers(d Difference) []string {
	if d.Kind == Metadata && len(d.Inside) > 0 && isArchive(d.Format) && d.Field != FieldMemberOrder {
		return d.Inside[:len(d.Inside)-1]
	}
	return d.Inside
}

func (l *digestLedger) noteChanged(d Difference) {
	for _, name := range changedMembers(d) {
		if l.changed == nil {
			l.changed = map[string]bool{}
		}
		l.changed[path.Base(name)] = true
		l.image = l.image || isNamedByDigest(name)
	}
}

func isArchive(name Format) bool {
	return slices.ContainsFunc(formats.All(), func(f formats.Format) bool { return f.Name == string(name) && f.Kind != formats.Parts })
}

// addDigest records a line in which only digests changed.
func (k *collector) addDigest(at location, d Difference, subject string) {
	if len(at.inside) == 0 || len(k.digests.pending) >= maxPendingDigests || k.digests.held > excerptBudget {
		k.add(at, d)
		return
	}
	d.Inside, d.Format, d.Note = at.inside, at.format, joinNotes(at.note, d.Note)
	k.found++
	k.digests.held += len(d.First.Data) + len(d.Second.Data)
	k.digests.pending = append(k.digests.pending, pendingDigest{d, subject})
}

// settle returns the pending lines, marking those that describe a member that differs.
func (l *digestLedger) settle() []Difference {
	settled := make([]Difference, len(l.pending))
	for i, p := range l.pending {
		holder := p.Inside[len(p.Inside)-1]
		// These hash things that they do not name: layers, or a jar's manifest.
		signature := strings.HasPrefix(holder, "META-INF/") && strings.HasSuffix(holder, ".SF")
		layer := isImageIndex(holder) && isImageDigest(p.subject)
		p.Follows = layer && l.image || signature && len(l.changed) > 0 || namedIn(p.subject, path.Base(holder), l.changed) != ""
		settled[i] = p.Difference
	}
	return settled
}

// isImageDigest tells a field with a blob's digest or size from a commit, a
// random label, or the id of the container in which a layer was built.
func isImageDigest(field string) bool {
	const sha256Digits = 64
	return !strings.Contains(field, `"container":`) &&
		!slices.ContainsFunc(digestPattern().FindAllString(field, -1), func(digest string) bool { return len(digest) < sha256Digits })
}

// namedIn returns a base name in subject that is among the changed ones, and is not its holder's.
func namedIn[T any](subject, holder string, changed map[string]T) string {
	// The first cut keeps names with spaces whole, the second finds names among words.
	for _, separators := range []string{"/,\"\r\n", "/,\"\r\n *()\t'=:"} {
		for word := range strings.FieldsFuncSeq(subject, func(r rune) bool { return strings.ContainsRune(separators, r) }) {
			if _, found := changed[word]; found && word != holder {
				return word
			}
		}
	}
	return ""
}

// digestSubject returns the line at text[from:to], or in a jar's manifest the
// name of its paragraph, which may be wrapped.
func digestSubject(text []byte, from, to int) string {
	if bytes.Contains(text[from:to], []byte("-Digest: ")) {
		before := text[max(from-1024, 0):from]
		if i := bytes.LastIndex(before, []byte("Name: ")); i >= 0 {
			return strings.NewReplacer("\r\n ", "", "\n ", "").Replace(string(before[i:]))
		}
	}
	return string(text[from:to])
}
