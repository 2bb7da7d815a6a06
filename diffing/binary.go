package diffing

import (
	"bytes"
	"maps"
	"slices"

	"github.com/sandrepro/sandrepro/diffing/internal/blob"
	"github.com/sandrepro/sandrepro/internal/align"
)

const (
	// minString is the shortest run of printable bytes taken for a string.
	minString = 4
	// maxString is how far a string is followed from a change. Go and Rust
	// store all their strings as one, with nothing between them.
	maxString = 512
	// contextBytes are kept on each side of a change that is in no string.
	contextBytes = 48
)

// binaryRules is what a format knows about the bytes being compared.
type binaryRules struct {
	minString int
	// follows reports whether a hunk is a shifted address or the like.
	follows func(w window, h align.Hunk) bool
	// table is set if all but the strings follows from other differences.
	table bool
	// pool is set if a linker orders the strings by their content, so that
	// changing one moves others.
	pool bool
	// columns is set if the file records where each string ends in its source.
	columns bool
	// afterStrings is set once an earlier window had a changed string.
	afterStrings bool
}

// binaryChanges is a window's hunks, sorted by what they are.
type binaryChanges struct {
	strings        []change
	raw            []align.Hunk
	following      int
	firstFollowing align.Hunk
}

func (b *binaryChanges) addFollowing(h align.Hunk) {
	if b.following++; b.following == 1 {
		b.firstFollowing = h
	}
}

// compareBinary records the strings that differ, then the other bytes.
func (c *comparison) compareBinary(at location, a, b blob.Blob, rules binaryRules) {
	var changes changeSet
	c.eachWindow(a, b, windowing{size: windowSize, align: align.Bytes}, func(w window) {
		// Past the cap, changes are only counted, which needs no search for strings.
		if changes.full && rules.follows == nil && !rules.table && !rules.pool {
			c.omitted += len(w.hunks)
			return
		}
		found := rules.sort(w)
		rules.afterStrings = rules.afterStrings || len(found.strings) > 0
		for _, ch := range found.strings {
			if rules.pool && ch.moved > 0 && len(found.strings) > 1 {
				d := w.binaryDifference(ch)
				d.Follows = true
				c.add(at, d)
			} else {
				c.addChange(at, &changes, func() Difference { return w.binaryDifference(ch) })
			}
		}
		for _, h := range found.raw {
			c.addChange(at, &changes, func() Difference { return w.binaryDifference(change{Hunk: h}) })
		}
		if found.following > 0 {
			d := w.binaryDifference(change{Hunk: found.firstFollowing})
			d.Follows = true
			if found.following > 1 {
				d.Count = found.following
			}
			c.add(at, d)
		}
	})
}

// sort uses up the window's hunks, of which there may be a million.
func (r binaryRules) sort(w window) binaryChanges {
	var found binaryChanges
	hunks := w.hunks[:0]
	for _, h := range w.hunks {
		last := len(hunks) - 1
		switch {
		case r.explains(w, h):
			found.addFollowing(h)
		case last >= 0 && inOneString(w.a, hunks[last], h):
			hunks[last].A1, hunks[last].B1 = h.A1, h.B1
		default:
			hunks = append(hunks, h)
		}
	}
	var blocks []block
	raw, previous := hunks[:0], 0
	for i, h := range hunks {
		room := span{previous, len(w.a)}
		previous = h.A1
		if i+1 < len(hunks) {
			room.to = hunks[i+1].A0
		}
		k, complete := r.stringsIn(w, h, room)
		if len(k.removed)+len(k.added) > 0 {
			blocks = append(blocks, k)
		}
		if !complete {
			raw = append(raw, k.remainder(w, h))
		}
	}
	found.strings = splitChanges(w.a, w.b, blocks, true)
	growth := growthOf(found.strings)
	stringsChanged := r.afterStrings || len(found.strings) > 0
	found.raw = raw[:0]
	for _, h := range raw {
		if r.table || r.explains(w, h) || stringsChanged && isPadding(w, h) || r.isLength(w, h, growth) {
			found.addFollowing(h)
		} else {
			found.raw = append(found.raw, h)
		}
	}
	return found
}

func (r binaryRules) explains(w window, h align.Hunk) bool {
	return r.follows != nil && r.follows(w, h)
}

// isPadding reports whether a hunk only adds or removes zeros.
func isPadding(w window, h align.Hunk) bool {
	return len(bytes.Trim(w.a[h.A0:h.A1], "\x00"))+len(bytes.Trim(w.b[h.B0:h.B1], "\x00")) == 0
}

// growthOf maps the start of each changed string to how much it grew.
func growthOf(changes []change) map[int]int {
	growth := map[int]int{}
	for _, ch := range changes {
		if n, m := ch.Lens(); n != m && ch.moved == 0 {
			growth[ch.A0] = m - n
		}
	}
	return growth
}

// isLength reports whether a hunk is the length stored just before a string,
// as in class files and pyc.
func (r binaryRules) isLength(w window, h align.Hunk, growth map[int]int) bool {
	const few = 8
	if n, m := h.Lens(); n != 1 || m != 1 {
		return false
	}
	grewBy := func(n int) bool { return w.b[h.B0]-w.a[h.A0] == byte(n) }
	for start := h.A1; start < h.A1+few; start++ {
		if n, ok := growth[start]; ok && grewBy(n) {
			return true
		}
	}
	return r.columns && len(growth) <= few && w.a[h.A0] >= minString && slices.ContainsFunc(slices.Collect(maps.Values(growth)), grewBy)
}

func (w window) binaryDifference(ch change) Difference {
	return w.differenceOf(Binary, ch, func(data []byte, s span) span {
		run := printableRun(data, s, span{s.from - maxString, s.to + maxString})
		return span{max(min(run.from, s.from-contextBytes), 0), min(max(run.to, s.to+contextBytes), len(data))}
	})
}
