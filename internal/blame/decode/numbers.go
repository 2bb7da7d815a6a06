package decode

import (
	"encoding/binary"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/sandrepro/sandrepro/internal/rules/clues"
	"github.com/sandrepro/sandrepro/variations"
)

// explainNumbers finds ids, and modes that differ as the umasks do.
func (c *canaries) explainNumbers(ch *change) {
	const rare = 4 // digits
	for _, canary := range c.numbers {
		switch {
		case canary.Variation == variations.Umask:
			first, second := ch.pieces(0), ch.pieces(1)
			for i := range min(len(first), len(second)) {
				atA, a := ch.mode(0, first[i])
				atB, b := ch.mode(1, second[i])
				if len(a) >= 3 && len(a) == len(b) && len(a) <= 6 && c.byUmask(a, b) {
					ch.settle(canary.Variation, "mode", pair[[]span]{{atA}, {atB}})
				}
			}
		case len(canary.Second) >= rare:
			ch.settle(canary.Variation, canary.Field, pair[[]span]{ch.openOccurrences(0, canary.First), ch.openOccurrences(1, canary.Second)})
		}
	}
}

// mode returns a piece, or if it is part of a mode as ls writes it, all that in octal.
func (c *change) mode(side int, piece span) (span, string) {
	at := stretchOf(c.data[side], piece, func(b byte) bool { return strings.IndexByte("rwx-", b) >= 0 })
	if at.len() < len("rwxrwxrwx") {
		return piece, c.text(side, piece)
	}
	at.start = at.end - len("rwxrwxrwx")
	bits, _ := strconv.ParseUint(strings.NewReplacer("r", "1", "w", "1", "x", "1", "-", "0").Replace(c.text(side, at)), 2, 32)
	return at, strconv.FormatUint(bits, 8)
}

// byUmask tells whether two octal numbers are the umasks, or modes that they would give.
func (c *canaries) byUmask(first, second string) bool {
	for _, canary := range c.numbers {
		if canary.Variation != variations.Umask {
			continue
		}
		var octal [4]uint64
		for i, text := range [...]string{first, second, canary.First, canary.Second} {
			var err error
			if octal[i], err = strconv.ParseUint(text, 8, 32); err != nil {
				return false
			}
		}
		a, b, maskA, maskB := octal[0], octal[1], octal[2], octal[3]
		const ownerReads = 0o400
		changed := a ^ b
		asTheMasks := changed != 0 && changed&^(maskA^maskB) == 0 && a&maskA&changed == 0 && b&maskB&changed == 0
		return a == maskA && b == maskB || a&ownerReads != 0 && asTheMasks
	}
	return false
}

// scalesWithCPUs tells whether two numbers are the CPU counts, or one multiple of them.
func (c *canaries) scalesWithCPUs(first, second string) bool {
	for _, canary := range c.numbers {
		if canary.Variation == variations.NumCPUs {
			a, b, few, many := number(first), number(second), number(canary.First), number(canary.Second)
			return a > 0 && few > 0 && a%few == 0 && a/few*many == b
		}
	}
	return false
}

// number returns -1 for anything but a decimal number.
func number(text string) int {
	n, err := strconv.Atoi(text)
	if err != nil {
		return -1
	}
	return n
}

// guess returns the variation that an unexplained text looks like, which is tried first.
func (s *scanner) guess(l *Leak) string {
	if l.Shape != Words {
		return ""
	}
	first, second := l.Text(0), l.Text(1)
	a, b := wordList(first), wordList(second)
	isName := func(word string) bool { return len(word) >= 3 && number(word) < 0 && !isForeignToDates(word) }
	switch {
	case s.canaries.scalesWithCPUs(first, second):
		return variations.NumCPUs
	case slices.Contains([]string{"bash sh", "sh bash", "dash bash", "bash dash"}, path.Base(first)+" "+path.Base(second)):
		return variations.Shell
	case slices.ContainsFunc(a, isName) && slices.ContainsFunc(b, isForeignToDates),
		first == "." && second == ",", strings.ContainsFunc(first+second, func(r rune) bool { return r > '~' }):
		return variations.Locales
	}
	return ""
}

// explainAddresses finds pointers, in binary or spelt out.
func (s *scanner) explainAddresses(c *change) {
	if !s.varies(variations.ASLR) {
		return
	}
	find := func(side int) []span {
		spelt := slices.DeleteFunc(c.pieces(side), func(piece span) bool {
			word := c.text(side, piece)
			if len(word) < 12 {
				return true
			}
			hex, _ := strconv.ParseUint(strings.TrimPrefix(word, "0x"), 16, 64)
			return !isAddress(side, hex) && !isAddress(side, uint64(number(word)))
		})
		if len(spelt) > 0 {
			return spelt
		}
		return c.integers(side, 8, binary.LittleEndian, func(n uint64) bool { return isAddress(side, n) })
	}
	if first := find(0); len(first) > 0 && c.settle(variations.ASLR, clues.FieldAddress, pair[[]span]{first, find(1)}) {
		c.doubt()
	}
}
