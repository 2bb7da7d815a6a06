package abi

import (
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/sandbox/internal/intercept"
)

// StatLayout says where a stat structure keeps what is amended.
type StatLayout struct {
	Size          int
	device, inode Field
	UID, GID      Field
	// Bytes is st_size, and Chunk st_blksize.
	Mode, Links, Bytes, Blocks, Chunk Field
	// shortInode is a second, narrower copy.
	shortInode Field
	// These are offsets of seconds, which nanoseconds follow: of the times that a
	// program can set, and of the others, with ctime first.
	Settable, Fixed []int
	secondsSize     int
	// splitDevice marks statx's major and minor.
	splitDevice bool
}

// Time reads the time at an offset.
func (l *StatLayout) Time(buf []byte, at int) time.Time {
	return time.Unix(int64(Field{at, l.secondsSize}.Get(buf)), int64(Field{at + l.secondsSize, 4}.Get(buf)))
}

// SetTime writes it.
func (l *StatLayout) SetTime(buf []byte, at int, t time.Time) {
	Field{at, l.secondsSize}.Put(buf, uint64(t.Unix()))
	Field{at + l.secondsSize, 4}.Put(buf, uint64(t.Nanosecond()))
}

// ID identifies the file.
func (l *StatLayout) ID(buf []byte) FileID {
	device := l.device.Get(buf)
	if l.splitDevice {
		device = unix.Mkdev(uint32(device), uint32(device>>32))
	}
	return FileID{device, l.inode.Get(buf)}
}

// SetID changes the device and the inode.
func (l *StatLayout) SetID(buf []byte, id FileID) {
	if l.splitDevice {
		id.Device = uint64(unix.Major(id.Device)) | uint64(unix.Minor(id.Device))<<32
	}
	l.device.Put(buf, id.Device)
	l.inode.Put(buf, id.Inode)
	l.shortInode.Put(buf, id.Inode)
}

// StatfsLayout is the same for a statfs structure.
type StatfsLayout struct {
	Size     int
	Type, ID Field
	// Units are f_bsize and f_frsize. Counts are those of all, free and available blocks, and of all and free inodes.
	Units  [2]Field
	Counts [5]Field
}

// StatfsLayoutOf returns the structure that a call fills in, and its address.
func StatfsLayoutOf(c *intercept.Call) (StatfsLayout, uint64) {
	word, count, addr := c.WordSize(), c.WordSize(), c.Args[1]
	if strings.HasSuffix(c.Name, "64") {
		count, addr = 8, c.Args[2]
	}
	end := 2*word + 5*count // of the counts, which f_fsid and f_namelen follow
	l := StatfsLayout{Size: end + 8 + 2*word, Type: Field{0, word}, ID: Field{end, 8}, Units: [2]Field{{word, word}, {end + 8 + word, word}}}
	for i := range l.Counts {
		l.Counts[i] = Field{2*word + i*count, count}
	}
	return l, addr
}
