package variations

import (
	"fmt"

	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/sandbox"
)

// FileSystem varies the disk that a build works on.
const FileSystem = "filesystem"

var fileSystem = variation{
	name:     FileSystem,
	summary:  "the disk's type and free space, block counts, folders' sizes, and inode numbers",
	optional: true,
	choose: func(r Request) choice {
		// The first build's files stay the host's, so that it needs no stat intercepted.
		first := diskSide("the host's", sandbox.FileSystem{Size: 937 << 30})
		c := choice{
			first: first, held: first,
			// No tool has special ways for F2FS. Larger blocks err on the safe side for one who sizes an image by du.
			second: diskSide("f2fs with blocks of 8 KiB", sandbox.FileSystem{Type: unix.F2FS_SUPER_MAGIC, Size: 1811 << 30, BlockSize: 8192}),
			pinned: diskSide("ext4", sandbox.FileSystem{Type: unix.EXT4_SUPER_MAGIC, Size: 1 << 40, BlockSize: 4096, CountInodes: true}),
			probe:  "stat -fc %b /tmp",
		}
		if r.mild(FileSystem) {
			c.held = side{}
		}
		return c
	},
}

func diskSide(kind string, fs sandbox.FileSystem) side {
	return side{[]field{{"kind", kind}, {"free", fmt.Sprint(fs.Size / 4 * 3 >> 10)}}, func(s *Setting) { s.Policy.FileSystem = fs }}
}
