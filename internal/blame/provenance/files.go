package provenance

import (
	"crypto/sha256"
	"io"
	"io/fs"
	"os"
	"syscall"
	"time"
)

// MaxData is the size up to which a [File] holds its bytes.
const MaxData = 64 << 20

// maxSummed bounds the time for a disk image, which is mostly holes.
const maxSummed = 512 << 20

// File is what lies at a path. The zero value is nothing at all.
type File struct {
	Exists bool
	Mode   fs.FileMode
	// MTime is the disk's, and zero for a file that was never there.
	MTime time.Time
	// Data is the content, or a link's target. It is cut at [MaxData], and Sum is of all
	// but the middle of a huge file.
	Data []byte
	Sum  [sha256.Size]byte
}

// NewFile returns a plain file.
func NewFile(data []byte) File {
	return File{Exists: true, Mode: 0o644, Data: data, Sum: sha256.Sum256(data)}
}

// Same tells whether two files would pass for each other as artifacts.
func (f File) Same(other File) bool {
	const counted = fs.ModeType | 0o100
	return f.Exists == other.Exists && f.Sum == other.Sum && f.Mode&counted == other.Mode&counted
}

// Read returns what is at a path of the build's now. A build can leave anything there, so it
// neither follows a link nor waits on a FIFO.
func (b *Build) Read(seen string) File {
	now, owned := b.Owned(seen)
	info, err := os.Lstat(now)
	if !owned || err != nil {
		return File{}
	}
	file := File{Exists: true, Mode: info.Mode(), MTime: info.ModTime()}
	if target, err := os.Readlink(now); err == nil {
		file.Data, file.Sum = []byte(target), sha256.Sum256([]byte(target))
	}
	if !info.Mode().IsRegular() {
		return file
	}
	open, err := os.OpenFile(now, os.O_RDONLY|syscall.O_NONBLOCK|syscall.O_NOFOLLOW, 0)
	if err != nil {
		return file
	}
	defer open.Close()
	sum := sha256.New()
	file.Data = make([]byte, min(info.Size(), MaxData))
	n, _ := io.ReadFull(io.TeeReader(open, sum), file.Data) // what cannot be read is left out
	if _, err := io.CopyN(sum, open, maxSummed); err == nil {
		_, _ = io.Copy(sum, io.NewSectionReader(open, info.Size()-MaxData, MaxData))
	}
	file.Data, file.Sum = file.Data[:n], [sha256.Size]byte(sum.Sum(nil))
	return file
}

// Folder returns an empty folder.
func Folder() File { return File{Exists: true, Mode: fs.ModeDir | 0o755} }
