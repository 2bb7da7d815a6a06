// Package field holds the metadata of members and containers.
package field

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"strconv"
	"time"
)

// The names that several formats use. They are those of the diffing package's constants.
const (
	Mtime       = "mtime"
	Atime       = "atime"
	Ctime       = "ctime"
	HeaderTime  = "header time"
	LinkTarget  = "link target"
	Compression = "compression"
	BuildID     = "build id"
	UUID        = "uuid"
	Checksum    = "checksum"
	Size        = "size"
)

// Field is one piece of metadata: a Value, or else a Time.
type Field struct {
	Name  string
	Value string
	Time  time.Time
	// Derived is set if the value is computed from content.
	Derived bool
}

// AsDerived marks a field as computed from content.
func (f Field) AsDerived() Field {
	f.Derived = true
	return f
}

// Text returns a field with a value as it is.
func Text[N ~string](name N, value string) Field { return Field{Name: string(name), Value: value} }

// Number returns a field with a value in decimal.
func Number[N ~string, T int64 | uint64 | uint32 | uint16 | uint8](name N, value T) Field {
	return Text(name, strconv.FormatUint(uint64(value), 10))
}

// Hex returns a field with bytes in hex.
func Hex[N ~string](name N, value []byte) Field { return Text(name, hex.EncodeToString(value)) }

// Time returns a field with a time. One that JSON has no way to write becomes text.
func Time(name string, t time.Time) Field {
	if year := t.UTC().Year(); year < 0 || year > 9999 {
		return Text(name, fmt.Sprintf("@%d", t.Unix()))
	}
	return Field{Name: name, Time: t.UTC()}
}

// Unix returns a field with a time in seconds since 1970.
func Unix[T int64 | uint32](name string, seconds T) Field {
	return Time(name, time.Unix(int64(seconds), 0))
}

// Mode returns the permissions in a Unix mode.
func Mode(mode int64) Field { return Text("mode", fmt.Sprintf("%04o", mode&0o7777)) }

// Owner returns a user and a group.
func Owner(uid, gid int64) Field { return Text("owner", fmt.Sprintf("%d:%d", uid, gid)) }

// Type names the file type in the upper bits of a Unix mode.
func Type(mode int64) Field {
	names := [16]string{1: "fifo", 2: "character device", 4: "directory", 6: "block device", 10: "symlink", 12: "socket"}
	return Text("type", cmp.Or(names[mode>>12&15], "file"))
}
