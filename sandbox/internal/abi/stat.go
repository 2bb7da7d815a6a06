package abi

import (
	"time"

	"golang.org/x/sys/unix"
)

// StatLayout says where a stat structure keeps what is amended.
type StatLayout struct {
	Size          int
	device, inode Field
	UID, GID      Field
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
