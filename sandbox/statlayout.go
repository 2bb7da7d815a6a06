package sandbox

import (
	"time"

	"golang.org/x/sys/unix"
)

// statLayout says where a stat structure keeps what is amended.
type statLayout struct {
	size          int
	device, inode field
	uid, gid      field
	// These are offsets of seconds, which nanoseconds follow: of the times that a
	// program can set, and of the others, with ctime first.
	settable, fixed []int
	secondsSize     int
	// splitDevice marks statx's major and minor.
	splitDevice bool
}

func (l *statLayout) time(buf []byte, at int) time.Time {
	return time.Unix(int64(field{at, l.secondsSize}.get(buf)), int64(field{at + l.secondsSize, 4}.get(buf)))
}

func (l *statLayout) setTime(buf []byte, at int, t time.Time) {
	field{at, l.secondsSize}.put(buf, uint64(t.Unix()))
	field{at + l.secondsSize, 4}.put(buf, uint64(t.Nanosecond()))
}

func (l *statLayout) id(buf []byte) fileID {
	device := l.device.get(buf)
	if l.splitDevice {
		device = unix.Mkdev(uint32(device), uint32(device>>32))
	}
	return fileID{device, l.inode.get(buf)}
}
