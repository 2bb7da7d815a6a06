package decode

// isAddress tells whether a number lies where Linux on arm64, with 48-bit addresses, puts a
// program and its heap, or libraries and the stack: with randomisation off for the first
// build, and on for the second.
func isAddress(side int, n uint64) bool {
	if side == 0 {
		return n>>28 == 0xaaaaa || n>>32 == 0xffff
	}
	return 0xaa<<40 <= n && n < 1<<48
}
