package diffing

// pycHeaderSize returns the size of the header for a pyc's magic number, or 0.
func pycHeaderSize(head []byte) int {
	if len(head) < 4 || string(head[2:4]) != "\r\n" {
		return 0
	}
	switch magic := little.Uint16(head); {
	case magic >= 3392 && magic < 4000: // Python 3.7 added flags
		return 16
	case magic >= 3210 && magic < 3392: // Python 3.3 added the source's size
		return 12
	case magic >= 3000 && magic < 3210, magic >= 62000 && magic < 62300:
		return 8
	}
	return 0
}

// isPyc asks for the marshalled code object too, since text can have the magic.
func isPyc(head []byte, _ blob) bool {
	const referenced = 0x80
	size := pycHeaderSize(head)
	return size > 0 && len(head) > size && head[size]&^referenced == 'c'
}

func (c *comparison) comparePyc(at place, a, b blob) error {
	x, codeA := parsePyc(a)
	y, codeB := parsePyc(b)
	at = at.in(Pyc)
	before := c.found
	if !c.equal(codeA, codeB) {
		c.compareBinary(at, codeA, codeB, binaryRules{minString: minString, columns: true})
	}
	// The source's size and hash may also differ for a comment, and then stand alone.
	c.compareFields(at, x[1:], y[1:], c.found > before)
	c.compareFields(at, x[:1], y[:1], false)
	return nil
}

// parsePyc returns the header's fields, the mtime first, and the code.
func parsePyc(whole blob) ([]field, blob) {
	const hashBased = 1
	head := whole.read(0, 16)
	size := pycHeaderSize(head)
	fields := []field{{name: FieldMtime}, numberField("magic", little.Uint16(head))}
	source := head[4:size]
	if size == 16 {
		fields, source = append(fields, numberField("flags", little.Uint32(source))), source[4:]
		if head[4]&hashBased != 0 {
			return append(fields, hexField("source hash", source).asDerived()), whole.from(16)
		}
	}
	fields[0] = unixField(FieldMtime, little.Uint32(source))
	if size > 8 {
		fields = append(fields, numberField("source size", little.Uint32(source[4:])).asDerived())
	}
	return fields, whole.from(int64(size))
}
