package workspace

import (
	"path"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/internal/tree"
	"github.com/sandrepro/sandrepro/sandbox"
)

// mayBeBuilt spares most files the cost of being opened.
func mayBeBuilt(node *tree.Node) bool {
	return node.IsExecutable() || strings.Contains(node.Name, ".so") || isArchiveName(node.Name) ||
		slices.Contains([]string{".o", ".obj", ".a", ".ko", ".rlib", ".class", ".bc", ".wasm", ".gch"}, path.Ext(node.Name))
}

func isArchiveName(name string) bool {
	return slices.Contains([]string{".tar", ".gz", ".tgz", ".xz", ".bz2", ".zst", ".zip", ".jar", ".whl", ".deb", ".rpm"}, path.Ext(name))
}

// isCompiled tells whether a file is an object, a library or a program.
func isCompiled(root, name string) bool {
	head := tree.Head(root, name, 24)
	return !strings.HasPrefix(head, "!<arch>\ndebian-binary") && slices.ContainsFunc([]string{
		"\x7fELF", "!<arch>\n", "!<thin>\n", "\xca\xfe\xba\xbe", "BC\xc0\xde", "\x00asm", "gpch", "MZ\x90\x00",
	}, func(magic string) bool { return strings.HasPrefix(head, magic) })
}

// ranCompiler tells whether a run may have compiled something. If not, the programs
// that it left are downloads.
func ranCompiler(trace *sandbox.Trace) bool {
	compilers := []string{
		"cc", "c++", "gcc", "g++", "clang", "clang++", "tcc", "as", "nasm", "yasm", "ld", "lld", "mold", "ar",
		"rustc", "compile", "link", "java", "javac", "zig", "fpc",
	}
	for _, process := range trace.Processes {
		// A cross compiler or a versioned one is named like x86_64-linux-gnu-gcc-12.
		for word := range strings.FieldsFuncSeq(path.Base(process.Program), func(r rune) bool { return r == '-' || r == '.' }) {
			if slices.Contains(compilers, word) {
				return true
			}
		}
	}
	return false
}
