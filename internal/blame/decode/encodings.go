package decode

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"slices"
	"strconv"
	"strings"

	"github.com/sandrepro/sandrepro/diffing"
)

// encoding is a way in which bytes are spelt as other bytes.
type encoding struct {
	uses func(byte) bool
	// decode returns the possible readings of a stretch of the bytes that it uses.
	decode func([]byte) [][]byte
}

var encodings = [...]encoding{
	{func(b byte) bool { return b == 0 || inLine(b) || b == '\n' }, decodeWide},
	{func(b byte) bool { return isAlnum(b) || strings.IndexByte("+/-_\n", b) >= 0 }, decodeBase64},
	{isHexDigit, decodeHex},
	{func(b byte) bool { return isHexDigit(b) || strings.IndexByte("x\\, \t\n", b) >= 0 }, decodeList},
}

func isHexDigit(b byte) bool { return isDigit(b) || 'a' <= b|0x20 && b|0x20 <= 'f' }

// decodeWide reads UTF-16 or UTF-32 of either byte order, as far as it is ASCII.
func decodeWide(data []byte) [][]byte {
	if bytes.Count(data, []byte{0}) < len(data)/3 {
		return nil
	}
	return [][]byte{bytes.ReplaceAll(data, []byte{0}, nil)}
}

// decodeBase64 tries each of the four places at which a group could begin.
func decodeBase64(data []byte) (readings [][]byte) {
	text := strings.NewReplacer("\n", "", "-", "+", "_", "/").Replace(string(data))
	for skip := range min(4, len(text)) {
		decoded, _ := base64.RawStdEncoding.DecodeString(text[skip:]) // A stray last letter spoils nothing before it.
		readings = append(readings, decoded)
	}
	return readings
}

func decodeHex(data []byte) (readings [][]byte) {
	for skip := range min(2, len(data)) {
		decoded, _ := hex.DecodeString(string(data[skip:])) // So does a stray last digit.
		readings = append(readings, decoded)
	}
	return readings
}

// decodeList reads the bytes of an array in source code or of a dump.
func decodeList(data []byte) (readings [][]byte) {
	for _, base := range [...]int{16, 10} {
		var decoded []byte
		for _, word := range wordList(string(data)) {
			word = word[strings.IndexByte(word, 'x')+1:]
			if n, err := strconv.ParseUint(word, base, 8); err == nil {
				decoded = append(decoded, byte(n))
			} else if wide, err := hex.DecodeString(word); err == nil && base == 16 {
				decoded = append(decoded, wide...)
			}
		}
		readings = append(readings, decoded)
	}
	return readings
}

// maxEncoded bounds the stretch that is decoded around a change.
const maxEncoded = 4096

// explainEncoded decodes what surrounds each change that is left, and looks for
// values in that.
func (s *scanner) explainEncoded(h *hunk) {
	for _, encoding := range encodings {
		done := -1
		for _, c := range h.changes {
			if c.at[0].start < done || c.explained() || c.at[0].len() > maxEncoded {
				continue
			}
			var at pair[span]
			var readings pair[[][]byte]
			for side, data := range h.data {
				at[side] = stretchOf(data[:h.own[side].end], c.at[side], encoding.uses)
				at[side].start = max(at[side].start, h.own[side].start)
				if at[side].len() >= distinctLength {
					readings[side] = encoding.decode(data[at[side].start:at[side].end])
				}
			}
			done = at[0].end
			for i := range min(len(readings[0]), len(readings[1])) {
				if s.adopt(h, at, pair[[]byte]{readings[0][i], readings[1][i]}) {
					break
				}
			}
		}
	}
}

// adopt takes over the leaks in a decoded stretch, and tells whether there are
// any. The stretch counts as explained only if they are all that differs in it.
func (s *scanner) adopt(h *hunk, at pair[span], decoded pair[[]byte]) bool {
	plain := &diffing.Difference{Kind: diffing.Binary, First: diffing.Side{Data: decoded[0]}, Second: diffing.Side{Data: decoded[1]}}
	inner := newHunk(h.file, plain, s.canaries)
	s.explainValues(inner.changes)
	if !slices.ContainsFunc(inner.leaks, func(l Leak) bool { return l.Cause != "" }) {
		return false
	}
	for _, l := range inner.leaks {
		l.Diff, l.at, l.decoded = h.diff, at, new(l)
		h.leaks = append(h.leaks, l)
	}
	if slices.ContainsFunc(inner.changes, func(c *change) bool { return !c.explained() }) {
		return true
	}
	h.cover(0, at[0])
	h.cover(1, at[1])
	return true
}
