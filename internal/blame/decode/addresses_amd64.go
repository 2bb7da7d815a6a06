package decode

// isAddress tells whether a number lies where Linux on x86-64 puts a program and
// its heap, or libraries and the stack: with randomisation off for the first
// build, and on for the second.
func isAddress(side int, n uint64) bool {
	if side == 0 {
		return n>>28 == 0x55555 || n>>32 == 0x7fff
	}
	return 0x55<<40 <= n && n < 0x80<<40
}
