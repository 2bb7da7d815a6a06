// Package toolchain is the one table of what builds work with: compilers and other
// programs, their caches, the folders of dependencies, and the kinds of file that come out.
package toolchain

import (
	"path"
	"strings"
)

// Role is a set of the parts that a program plays in a build.
type Role uint16

// The roles of programs.
const (
	// CDriver takes gcc's options.
	CDriver Role = 1 << iota
	// Compiler turns source into objects, classes or programs. Every CDriver is one.
	Compiler
	// Stage is run by a compiler as a part of its own work, such as cc1, as or ld.
	Stage
	// Make reads makefiles.
	Make
	// Incremental leaves alone what it finds up to date. Every Make is so.
	Incremental
	// Shell runs POSIX shell scripts.
	Shell
	// Interpreter runs scripts in another language.
	Interpreter
	// Copier moves or digests what it is given. Packer compresses or strips it.
	Copier
	Packer
	// Filter edits text, and looks at nothing of the machine but the locale.
	Filter
	// Reporter prints what it finds on the machine, or runs another program.
	Reporter
	// Digester writes a checksum or a signature of what it reads.
	Digester
	// Nester runs programs in namespaces. ImageBuilder is one that takes them from a Dockerfile.
	Nester
	ImageBuilder

	// Passive programs write no more than what they are given.
	Passive = Copier | Packer
	// Utility programs do alike in every version.
	Utility = Copier | Filter | Reporter
)

func roleOf(name string) Role {
	switch name {
	case "cc", "c++", "gcc", "g++", "cpp", "clang", "clang++", "gfortran", "tcc":
		return Compiler | CDriver
	case "rustc", "javac", "zig", "fpc", "ocamlc", "ocamlopt", "ghc", "nasm", "yasm":
		return Compiler
	case "cc1", "cc1plus", "f951", "collect2", "lto1", "lto-wrapper", "as",
		"ld", "ld.bfd", "ld.gold", "ld.lld", "lld", "rust-lld", "mold", "compile", "link", "asm", "cgo":
		return Stage
	case "make", "gmake", "bmake":
		return Make | Incremental
	case "ninja", "samu", "scons":
		return Incremental
	case "sh", "bash", "dash", "ash", "zsh", "ksh":
		return Shell
	case "python", "perl", "ruby", "lua", "php", "tclsh", "node":
		return Interpreter
	case "cat", "cp", "mv", "ln", "install", "mkdir", "rm", "rmdir", "chmod", "touch", "tee", "echo", "true", "false", "test", "[", "dd", "truncate", "sleep",
		"basename", "dirname", "cmp", "base64", "head", "tail", "cut":
		return Copier
	case "cksum", "md5sum", "sha1sum", "sha224sum", "sha256sum", "sha384sum", "sha512sum", "b2sum", "shasum":
		return Copier | Digester
	case "gpg", "minisign", "signify", "cosign":
		return Digester
	case "gzip", "pigz", "xz", "bzip2", "zstd", "strip", "objcopy", "dwz", "ranlib":
		return Packer
	case "sed", "tr", "grep", "egrep", "fgrep", "sort", "uniq", "wc", "expr", "printf", "seq", "od", "xxd", "paste", "join", "comm", "diff":
		return Filter
	case "env", "xargs", "find", "ls", "awk", "gawk", "mawk", "pwd", "date", "uname", "arch", "hostname", "id", "mktemp":
		return Reporter
	case "unshare", "bwrap":
		return Nester
	case "buildah", "podman":
		return Nester | ImageBuilder
	}
	return 0
}

// Is tells whether a program, given by path or by name, has any of the roles.
func Is(program string, roles Role) bool { return roleOf(Name(program))&roles != 0 }

// Name returns a program without its folder or target, and a known one without
// its version: gcc for /usr/bin/x86_64-linux-gnu-gcc-14.
func Name(program string) string {
	name := path.Base(program)
	for _, end := range [...]string{"-gnu-", "-gnueabi-", "-gnueabihf-", "-musl-", "-mingw32-", "-eabi-", "-elf-"} {
		if _, after, ok := strings.Cut(name, end); ok {
			name = after
		}
	}
	if short := strings.TrimRight(name, "0123456789.-"); roleOf(short) != 0 && roleOf(name) == 0 || short == "automake" {
		return short
	}
	return name
}

// MayCompile errs on the side of yes: it takes any wrapper that is named after a
// compiler, such as avr-gcc, and java, in which Maven and Gradle compile.
func MayCompile(program string) bool {
	for word := range strings.FieldsFuncSeq(path.Base(program), func(r rune) bool { return r == '-' || r == '.' }) {
		if word == "java" || word == "ar" || roleOf(word)&(Compiler|Stage) != 0 {
			return true
		}
	}
	return false
}
