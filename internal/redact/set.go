package redact

import (
	"encoding/base64"
	"encoding/hex"
	"net/url"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/internal/escape"
)

const (
	// minSecret is the length below which a value is too common to mask: hiding each
	// "1" or "yes" would ruin a report, and tell what the value is.
	minSecret = 4
	// pieceSize is the length from which any part of a secret is masked, wherever it
	// stands: tools wrap, split and shorten what they print.
	pieceSize = 12
)

// A set finds secrets in text, however they are spelled or cut. Each of 10,000
// artifacts may bring one of its own, so text is looked up and not searched.
type set struct {
	// parts holds, sorted, what follows each position of each spelling, up to pieceSize.
	parts []string
	// whole marks the parts that are masked anywhere. The others end a spelling.
	whole map[string]bool
	// starts tells by a hash which four bytes begin a part, which rules out nearly all of a log.
	starts *[1 << 13]bool
}

// newSet returns a set of each spelling of secrets, and of plain as they are.
func newSet(secrets []string, plain ...string) set {
	forms := plain
	for _, secret := range distinct(secrets) {
		forms = append(forms, spellings(secret)...)
	}
	if len(forms) == 0 {
		return set{}
	}
	s := set{whole: map[string]bool{}, starts: new([1 << 13]bool)}
	for _, form := range distinct(forms) {
		for i := 0; i+minSecret <= len(form); i++ {
			part := form[i:min(len(form), i+pieceSize)]
			s.parts, s.starts[startOf(part)] = append(s.parts, part), true
			s.whole[part] = s.whole[part] || i == 0 || len(part) == pieceSize
		}
	}
	slices.Sort(s.parts)
	return s
}

func startOf(s string) uint32 {
	return (uint32(s[0]) | uint32(s[1])<<8 | uint32(s[2])<<16 | uint32(s[3])<<24) * 0x9e3779b1 >> 19
}

// distinct returns the values that are long enough to be told from chance, once each.
func distinct(values []string) []string {
	slices.Sort(values)
	return slices.DeleteFunc(slices.Compact(values), func(value string) bool { return len(value) < minSecret })
}

// spellings returns the forms in which a build is likely to write a secret.
func spellings(secret string) []string {
	forms := []string{
		secret, escape.Printable(secret), url.QueryEscape(secret), url.PathEscape(secret),
		hex.EncodeToString([]byte(secret)), strings.ToUpper(hex.EncodeToString([]byte(secret))),
		strings.Join(strings.Split(secret, ""), "\x00"), // ASCII in UTF-16 of either byte order
	}
	// Base64 has three alignments. Only whole groups do not depend on what is beside them.
	for skip := range 3 {
		whole := secret[skip:]
		if whole = whole[:len(whole)/3*3]; len(whole) >= minSecret {
			forms = append(forms, base64.StdEncoding.EncodeToString([]byte(whole)), base64.URLEncoding.EncodeToString([]byte(whole)))
		}
	}
	return forms
}

// find returns each short secret and each piece in text. If the text was cut, it
// also returns what is left of one at either end.
func (s *set) find(text string, cut bool) (spans []span) {
	const ellipsis = ".… "
	if s.starts == nil {
		return nil
	}
	start, end := len(text)-len(strings.TrimLeft(text, ellipsis)), len(strings.TrimRight(text, ellipsis))
	for i := 0; i+minSecret <= len(text); i++ {
		if !s.starts[startOf(text[i:])] {
			continue
		}
		for to := i + minSecret; to <= min(len(text), i+pieceSize); to++ {
			whole, isPart := s.whole[text[i:to]]
			if whole || cut && (i == start && isPart || to == end && s.begins(text[i:to], i == start)) {
				spans = append(spans, span{i, to})
			}
		}
	}
	return spans
}

// begins tells whether a piece starts with text, or with anyPart whether any part does.
func (s *set) begins(text string, anyPart bool) bool {
	i, _ := slices.BinarySearch(s.parts, text)
	for ; i < len(s.parts) && strings.HasPrefix(s.parts[i], text); i++ {
		if anyPart || s.whole[s.parts[i]] {
			return true
		}
	}
	return false
}
