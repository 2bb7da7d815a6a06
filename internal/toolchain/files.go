package toolchain

import (
	"path"
	"slices"
	"strings"
)

// HeadSize is how much of a file's start tells its kind.
const HeadSize = 512

// IsCompiled tells whether a file that starts so is an object, a library or a program.
func IsCompiled(head string) bool {
	return !strings.HasPrefix(head, "!<arch>\ndebian-binary") &&
		hasPrefix(head, "\x7fELF", "!<arch>\n", "!<thin>\n", "\xca\xfe\xba\xbe", "BC\xc0\xde", "\x00asm", "gpch", "MZ\x90\x00")
}

// IsObjectName tells whether a file is named as objects and libraries are.
func IsObjectName(name string) bool {
	return strings.Contains(path.Base(name), ".so.") ||
		slices.Contains([]string{".o", ".obj", ".a", ".so", ".ko", ".rlib", ".class", ".bc", ".wasm", ".gch"}, path.Ext(name))
}

// IsArchiveName tells whether a file is named as archives and packages are.
func IsArchiveName(name string) bool {
	return slices.Contains([]string{".tar", ".gz", ".tgz", ".xz", ".bz2", ".zst", ".zip", ".jar", ".whl", ".deb", ".rpm"}, path.Ext(name))
}

func hasPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}
