package blame

import (
	"encoding/binary"
	"slices"
	"strconv"
	"strings"

	"github.com/sandrepro/sandrepro/internal/rules/clues"
	"github.com/sandrepro/sandrepro/variations"
)

// isAddress tells whether a number lies where Linux on x86-64 puts a program and
// its heap, or libraries and the stack: with randomisation off for the first
// build, and on for the second.
func isAddress(side int, n uint64) bool {
	if side == 0 {
		return n>>28 == 0x55555 || n>>32 == 0x7fff
	}
	return 0x55<<40 <= n && n < 0x80<<40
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
	if first := find(0); len(first) > 0 {
		c.settle(variations.ASLR, clues.FieldAddress, pair[[]span]{first, find(1)})
	}
}
