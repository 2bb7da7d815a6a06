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

// Product is a kind of file that a build makes in order to ship it.
type Product uint8

// The kinds of product.
const (
	// Package is what a package manager installs.
	Package Product = 1 + iota
	// Archive holds several files. A log that is merely compressed is none.
	Archive
	// Program is an executable or a library, and not an object.
	Program
)

// ProductOf tells a file's kind by its name or, failing that, by its start. It is 0 for any other file.
func ProductOf(name string, head func() string) Product {
	extension := path.Ext(name)
	switch {
	case slices.Contains([]string{".rpm", ".deb", ".udeb", ".ddeb", ".apk", ".ipk", ".whl", ".gem", ".crate", ".nupkg", ".snap", ".AppImage"}, extension):
		return Package
	case path.Ext(strings.TrimSuffix(name, extension)) == ".tar",
		slices.Contains([]string{".tar", ".tgz", ".txz", ".tbz2", ".zip", ".jar", ".war", ".7z", ".cpio", ".squashfs", ".iso"}, extension):
		return Archive
	}
	// An ELF file's type follows its 16 bytes of identification, in either byte order: ET_EXEC is 2, and ET_DYN 3.
	start := head()
	if len(start) > 18 && start[:4] == "\x7fELF" && (start[16]|start[17])&^1 == 2 || hasPrefix(start, "!<arch>\n", "MZ\x90\x00", "\x00asm", "\xcf\xfa\xed\xfe") && extension != ".o" {
		return Program
	}
	return 0
}
