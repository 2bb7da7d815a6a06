package decode

import (
	"bytes"
	"iter"
	"unicode"
	"unicode/utf8"
)

func isDigit(b byte) bool  { return '0' <= b && b <= '9' }
func isLetter(b byte) bool { return 'a' <= b|0x20 && b|0x20 <= 'z' }
func isAlnum(b byte) bool  { return isDigit(b) || isLetter(b) }

// isFiller tells the bytes that only part or pad what matters.
func isFiller(b byte) bool {
	return b == 0 || b == '\t' || b == '\n' || b == '\r' || ' ' <= b && b <= '~' && !isAlnum(b)
}

// wordEnd returns the end of the run of letters and digits at i, which is i if
// there is none.
func wordEnd(data []byte, i int) int {
	for i < len(data) {
		if isAlnum(data[i]) {
			i++
			continue
		}
		r, size := utf8.DecodeRune(data[i:])
		if size == 1 || !unicode.IsLetter(r) {
			break
		}
		i += size
	}
	return i
}

// wordsIn yields the runs of letters and digits within a span.
func wordsIn(data []byte, within span) iter.Seq[span] {
	return func(yield func(span) bool) {
		for i := within.start; i < within.end; i++ {
			if end := wordEnd(data[:within.end], i); end > i {
				if !yield(span{i, end}) {
					return
				}
				i = end
			}
		}
	}
}

// wordList returns the runs of letters and digits in a text.
func wordList(text string) []string {
	var list []string
	for word := range wordsIn([]byte(text), span{0, len(text)}) {
		list = append(list, text[word.start:word.end])
	}
	return list
}

// wholeWords widens a span until it cuts no word in two.
func wholeWords(data []byte, at span) span {
	for at.start > 0 && isAlnum(data[at.start-1]) {
		at.start--
	}
	at.end = wordEnd(data, at.end)
	return at
}

// occurrences yields the places of value within a span. A short value, which
// could be part of any word, must stand alone.
func occurrences(data []byte, within span, value string) iter.Seq[span] {
	return func(yield func(span) bool) {
		for i := within.start; value != ""; {
			found := bytes.Index(data[i:within.end], []byte(value))
			if found < 0 {
				return
			}
			at := span{i + found, i + found + len(value)}
			i = at.end
			joined := at.start > 0 && isAlnum(data[at.start-1]) && isAlnum(value[0]) || at.end < len(data) && isAlnum(data[at.end])
			if (len(value) >= distinctLength || !joined) && !yield(at) {
				return
			}
		}
	}
}

// readable tells whether bytes are text, allowing for the ends of strings.
func readable(data []byte) bool {
	return utf8.Valid(data) && !bytes.ContainsFunc(bytes.Trim(data, "\x00"), func(r rune) bool {
		return r < ' ' && r != '\n' && r != '\t' && r != '\r'
	})
}

// span is a range of bytes.
type span struct{ start, end int }

func (s span) len() int             { return s.end - s.start }
func (s span) overlaps(o span) bool { return s.start < o.end && o.start < s.end }

// widen adds room on both sides, within a text of the given size.
func (s span) widen(by, size int) span { return span{max(s.start-by, 0), min(s.end+by, size)} }

// lineAround widens a span over printable text, by at most reach each way.
func lineAround(data []byte, at span, reach int) span {
	limit := at.widen(reach, len(data))
	for at.start > limit.start && inLine(data[at.start-1]) {
		at.start--
	}
	for at.end < limit.end && inLine(data[at.end]) {
		at.end++
	}
	return at
}

func inLine(b byte) bool { return b >= ' ' && b != 0x7f || b == '\t' }

// stretchOf returns the run of allowed bytes in which a change begins.
func stretchOf(data []byte, changed span, allowed func(byte) bool) span {
	at := span{changed.start, changed.start}
	limit := changed.widen(maxEncoded, len(data))
	for at.start > limit.start && allowed(data[at.start-1]) {
		at.start--
	}
	for at.end < limit.end && allowed(data[at.end]) {
		at.end++
	}
	return at
}
