package diffing

import (
	"bytes"
	"cmp"
	"errors"
	"hash/fnv"
	"hash/maphash"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/sandrepro/sandrepro/diffing/internal/blob"
)

const (
	// sketchSize is how many of a member's words stand for all of them.
	sketchSize = 64
	// commonWord is the most members that may share a word that still counts.
	commonWord = 64
)

// candidate is a member that has no namesake on the other side.
type candidate struct {
	*member
	kind    string
	digest  uint64
	sketch  []uint64
	partner *candidate
}

// pairByContent pairs members of different names. Each member is in one pair;
// where it has no counterpart, the other half is nil.
func (c *comparison) pairByContent(members [2][]*member) ([][2]*member, error) {
	var sides [2][]*candidate
	for side := range sides {
		for _, m := range members[side] {
			sides[side] = append(sides[side], &candidate{member: m, kind: m.Type()})
		}
	}
	if len(sides[0]) > 0 && len(sides[1]) > 0 {
		if err := eachUnpaired(sides, (*candidate).takeDigest); err != nil {
			return nil, err
		}
		// Names break ties between equal contents, and pair what was both renamed and changed.
		pairByKey(sides, func(m *candidate) pairKey { return pairKey{m.kind, m.digest, belowTop(m.Name)} })
		pairByKey(sides, func(m *candidate) pairKey { return pairKey{m.kind, m.digest, nameShape(m.Name)} })
		pairUnique(sides, belowTop)
		pairByKey(sides, func(m *candidate) pairKey { return pairKey{kind: m.kind, digest: m.digest} })
		pairUnique(sides, nameShape)
		if err := eachUnpaired(sides, (*candidate).takeSketch); err != nil {
			return nil, err
		}
		pairSimilar(sides)
		pairUnique(sides, nameShape)
	}
	var pairs [][2]*member
	for _, m := range sides[0] {
		pairs = append(pairs, [2]*member{m.member, cmp.Or(m.partner, &candidate{}).member})
	}
	for _, m := range sides[1] {
		if m.partner == nil {
			pairs = append(pairs, [2]*member{nil, m.member})
		}
	}
	return pairs, c.ctx.Err()
}

// eachUnpaired reads the members that have no partner yet. One that is
// damaged is merely not paired by what it holds.
func eachUnpaired(sides [2][]*candidate, take func(*candidate, io.Reader) error) error {
	return onBothSides(true, func(side int) error {
		for _, m := range sides[side] {
			if m.partner != nil {
				continue
			}
			content, err := m.Open()
			if err == nil {
				err = take(m, content)
				release(content)
			}
			if errors.As(err, new(blob.LimitError)) {
				return err
			}
		}
		return nil
	})
}

func (m *candidate) takeDigest(content io.Reader) error {
	buffer := blob.Chunk()
	defer blob.Recycle(buffer)
	var hash maphash.Hash
	hash.SetSeed(hashSeed)
	_, err := io.CopyBuffer(&hash, struct{ io.Reader }{content}, buffer)
	m.digest = hash.Sum64()
	return err
}

// takeSketch keeps the smallest hashes of the words that the content starts
// with, after decompression, so that similar contents share most of them.
func (m *candidate) takeSketch(content io.Reader) error {
	buffer, unpacked := blob.Chunk(), blob.Chunk()
	defer blob.Recycle(buffer)
	defer blob.Recycle(unpacked)
	head, err := blob.Fill(content, buffer)
	if codec := codecOf(head); codec != nil {
		if r, err := codec.Open(bytes.NewReader(head)); err == nil {
			head, _ = blob.Fill(r, unpacked) // the start of a stream ends early
			release(r)
		}
	}
	hash := fnv.New64a() // unseeded, so that every run pairs alike
	for word := range bytes.FieldsFuncSeq(head, func(r rune) bool { return r >= 0x80 || !isWordRune(r) }) {
		hash.Reset()
		hash.Write(word)
		sum := hash.Sum64() * 0x9e3779b97f4a7c15
		if i, seen := slices.BinarySearch(m.sketch, sum); !seen && i < sketchSize {
			m.sketch = slices.Insert(m.sketch[:min(len(m.sketch), sketchSize-1)], i, sum)
		}
	}
	return err
}

type pairKey struct {
	kind   string
	digest uint64
	name   string
}

func join(a, b *candidate) { a.partner, b.partner = b, a }

func groupUnpaired(side []*candidate, key func(*candidate) pairKey) map[pairKey][]*candidate {
	groups := map[pairKey][]*candidate{}
	for _, m := range side {
		if m.partner == nil {
			k := key(m)
			groups[k] = append(groups[k], m)
		}
	}
	return groups
}

// pairByKey pairs members with equal keys, in order.
func pairByKey(sides [2][]*candidate, key func(*candidate) pairKey) {
	others := groupUnpaired(sides[1], key)
	for k, group := range groupUnpaired(sides[0], key) {
		for i := range min(len(group), len(others[k])) {
			join(group[i], others[k][i])
		}
	}
}

// pairUnique pairs members whose reduced name no other has.
func pairUnique(sides [2][]*candidate, reduce func(string) string) {
	key := func(m *candidate) pairKey { return pairKey{kind: m.kind, name: reduce(m.Name)} }
	others := groupUnpaired(sides[1], key)
	for k, group := range groupUnpaired(sides[0], key) {
		if len(group) == 1 && len(others[k]) == 1 {
			join(group[0], others[k][0])
		}
	}
}

// belowTop drops a name's first folder, which often holds a version.
func belowTop(name string) string {
	if _, rest, found := strings.Cut(strings.TrimPrefix(name, "./"), "/"); found {
		return "/" + rest
	}
	return name
}

var variablePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`/[0-9a-f]{2}/|[0-9a-f]{8,}|[0-9]+|\.(?:gz|xz|zst|bz2)$`)
})

// nameShape blanks a name's numbers, hashes and compression suffix.
func nameShape(name string) string { return variablePattern().ReplaceAllString(name, "#") }

// pairSimilar pairs members that share at least half their words, or any if
// their names have one shape, the most similar first.
func pairSimilar(sides [2][]*candidate) {
	holders := map[uint64][]*candidate{}
	shapes := map[*candidate]string{}
	for _, m := range sides[1] {
		if m.partner == nil {
			shapes[m] = nameShape(m.Name)
			for _, word := range m.sketch {
				holders[word] = append(holders[word], m)
			}
		}
	}
	type match struct {
		a, b  *candidate
		score float64
	}
	byScore := func(x, y match) int {
		return cmp.Or(cmp.Compare(y.score, x.score), cmp.Compare(x.a.Position, y.a.Position), cmp.Compare(x.b.Position, y.b.Position))
	}
	var matches []match
	for _, a := range sides[0] {
		if a.partner != nil {
			continue
		}
		shared := map[*candidate]int{}
		for _, word := range a.sketch {
			if len(holders[word]) <= commonWord {
				for _, b := range holders[word] {
					shared[b]++
				}
			}
		}
		var own []match
		shape := nameShape(a.Name)
		for b, n := range shared {
			score := float64(n) / float64(max(len(a.sketch), len(b.sketch)))
			if a.kind == b.kind && (score >= 0.5 || shape == shapes[b]) {
				own = append(own, match{a, b, score})
			}
		}
		slices.SortFunc(own, byScore)
		matches = append(matches, own[:min(len(own), 8)]...)
	}
	slices.SortFunc(matches, byScore)
	for _, m := range matches {
		if m.a.partner == nil && m.b.partner == nil {
			join(m.a, m.b)
		}
	}
}
