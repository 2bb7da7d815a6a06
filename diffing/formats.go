package diffing

import "bytes"

// headSize is enough of a file's start to know its format.
const headSize = 512

// opener compares two unequal containers. An error makes the caller fall back
// to their bytes.
type opener func(c *comparison, at place, a, b blob) error

// container is a format that is opened.
type container struct {
	format  Format
	matches func(head []byte, whole blob) bool
	compare opener
}

// containers lists the formats in the order in which they are tried. A tar
// comes first since it starts with a file name, which may look like any magic.
func containers() []container {
	return []container{
		{Tar, isTar, archiveOpener(Tar, listTar)},
		{ELF, magic("\x7fELF"), (*comparison).compareELF},
		{Ar, magic(arMagic), archiveOpener(Ar, listAr)},
		{Cpio, isCpio, archiveOpener(Cpio, listCpio)},
		{RPM, magic("\xed\xab\xee\xdb"), (*comparison).compareRPM},
		{Squashfs, magic("hsqs"), archiveOpener(Squashfs, listSquashfs)},
		{PE, isPE, archiveOpener(PE, listPE)},
		{Pyc, isPyc, (*comparison).comparePyc},
		{Zip, isZip, archiveOpener(Zip, listZip)},
	}
}

func magic(prefix string) func([]byte, blob) bool {
	return func(head []byte, _ blob) bool { return bytes.HasPrefix(head, []byte(prefix)) }
}

// sharedFormat returns the format that both sides have, if any. Compression
// is undone even if only one side has it.
func sharedFormat(a, b blob) (Format, opener) {
	headA, headB := a.read(0, headSize), b.read(0, headSize)
	for _, codec := range []*codec{codecOf(headA), codecOf(headB)} {
		if codec != nil && a.size > 0 && b.size > 0 {
			return codec.format, (*comparison).compareCompressed
		}
	}
	for _, known := range containers() {
		if known.matches(headA, a) && known.matches(headB, b) {
			return known.format, known.compare
		}
	}
	return "", nil
}
