package blame

import (
	"path"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/sandbox"
)

// programName returns a process's program without its folder, target triplet or
// version: gcc for /usr/bin/x86_64-linux-gnu-gcc-14.
func programName(p *sandbox.Process) string {
	name := path.Base(p.Program)
	for _, triplet := range [...]string{"-gnu-", "-musl-", "-mingw32-", "-eabi-", "-elf-"} {
		if _, after, ok := strings.Cut(name, triplet); ok {
			name = after
		}
	}
	if short := strings.TrimRight(name, "0123456789.-"); isIn(short, "python perl ruby lua php tclsh gcc g++ clang clang++ cpp automake node") {
		return short
	}
	return name
}

// isIn tells whether a name is in a list of words.
func isIn(name, list string) bool { return slices.Contains(strings.Fields(list), name) }

// The parts that well-known programs play in a build.
const (
	// launchers run what they are given and add nothing.
	launchers = "sh bash dash ash zsh ksh make gmake ninja env xargs nice timeout fakeroot faketime time flock stdbuf ccache find libtool"
	// stages are run by a compiler, as part of its own work.
	stages = "cc1 cc1plus as ld ld.bfd ld.gold ld.lld rust-lld collect2 lto1 lto-wrapper compile link asm cgo"
	// movers read files as data, and pass on what they are given.
	movers = "cat cp mv ln install mkdir rm chmod touch sed tr cut head tail tee grep sort uniq wc echo printf basename dirname expr seq od xxd " +
		"base64 iconv cksum md5sum sha1sum sha256sum sha512sum cmp diff patch tar gzip xz bzip2 zstd zip cpio ar ranlib strip objcopy dwz " +
		"rustc javac jar git dpkg-deb dpkg-source mksquashfs rsync file " + compilers
	// reporters print one fact of the machine, and no other.
	reporters = "date hostname uname whoami id nproc getconf"
	compilers = "cc c++ gcc g++ cpp clang clang++"
	hashers   = "cksum sum md5sum sha1sum sha224sum sha256sum sha384sum sha512sum shasum b2sum openssl"
)

// passesOn tells whether a process runs no code of the source, and writes what it was given.
func (n *node) passesOn() bool { return isIn(n.name, movers) || isIn(n.name, stages) }

// isPassive tells whether a process adds nothing of its own.
func (n *node) isPassive() bool { return n.passesOn() || isIn(n.name, launchers) }
