package blame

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
