package formats

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/sandrepro/sandrepro/diffing/internal/blob"
	"github.com/sandrepro/sandrepro/diffing/internal/field"
)

// IsTar knows a tar by its first header's checksum, as the oldest kind has no magic.
func IsTar(head []byte, _ blob.Blob) bool {
	if len(head) < 512 {
		return false
	}
	stated, err := strconv.ParseUint(strings.Trim(string(head[148:156]), " \x00"), 8, 32)
	if err != nil {
		return false
	}
	sum := uint64(8 * ' ')
	for _, c := range slices.Concat(head[:148], head[156:512]) {
		sum += uint64(c)
	}
	return sum == stated
}

func listTar(s Source) (Listing, error) {
	file := s.Whole.Reader()
	input := s.Stream
	if input == nil {
		input = file
	}
	archive := tar.NewReader(input)
	next := func() (*Member, error) {
		h, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil, nil
		}
		if err != nil && !errors.Is(err, tar.ErrInsecurePath) { // no name is ever used as a path
			return nil, err
		}
		m := &Member{Name: h.Name, Fields: tarFields(h)}
		switch {
		case isSparse(h):
			m.Stream = s.Budget.Meter(archive)
		case s.Stream != nil:
			m.Stream = archive
		case h.Typeflag < tar.TypeLink || h.Typeflag > tar.TypeFifo: // these have no content, whatever their size says
			offset, _ := file.Seek(0, io.SeekCurrent) // cannot fail
			if !s.Whole.Holds(offset, h.Size) {
				return nil, io.ErrUnexpectedEOF
			}
			m.Stored = s.Whole.Slice(offset, h.Size)
		}
		return m, nil
	}
	return Listing{Next: next, Rest: func() (blob.Blob, error) { return blob.TrailingData(input) }}, nil
}

func isSparse(h *tar.Header) bool {
	return h.Typeflag == tar.TypeGNUSparse || h.PAXRecords["GNU.sparse.major"] != "" || h.PAXRecords["GNU.sparse.map"] != ""
}

func tarFields(h *tar.Header) []field.Field {
	owner := field.Owner(int64(h.Uid), int64(h.Gid))
	if h.Uname != "" || h.Gname != "" {
		owner.Value += " (" + h.Uname + ":" + h.Gname + ")"
	}
	fields := []field.Field{
		field.Text("type", tarType(h.Typeflag)),
		field.Time(field.Mtime, h.ModTime),
		owner,
		field.Mode(h.Mode),
		field.Number(field.Size, h.Size).AsDerived(),
	}
	if h.Linkname != "" {
		fields = append(fields, field.Text(field.LinkTarget, h.Linkname))
	}
	if !h.AccessTime.IsZero() {
		fields = append(fields, field.Time(field.Atime, h.AccessTime))
	}
	if !h.ChangeTime.IsZero() {
		fields = append(fields, field.Time(field.Ctime, h.ChangeTime))
	}
	if h.Devmajor != 0 || h.Devminor != 0 {
		fields = append(fields, field.Text("device", fmt.Sprintf("%d,%d", h.Devmajor, h.Devminor)))
	}
	if len(h.PAXRecords) == 0 {
		return fields
	}
	parsed := []string{"path", "linkpath", "size", "uid", "gid", "uname", "gname", "mtime", "atime", "ctime"}
	for _, key := range slices.Sorted(maps.Keys(h.PAXRecords)) {
		if h.Typeflag == tar.TypeXGlobalHeader || !slices.Contains(parsed, key) {
			f := field.Text("pax "+key, h.PAXRecords[key])
			f.Derived = strings.HasPrefix(key, "GNU.sparse.") || strings.Contains(key, "checksum")
			fields = append(fields, f)
		}
	}
	return fields
}

func tarType(flag byte) string {
	names := []string{"file", "hard link", "symlink", "character device", "block device", "directory", "fifo"}
	if i := int(flag) - tar.TypeReg; i >= 0 && i < len(names) {
		return names[i]
	}
	return fmt.Sprintf("type %q", flag)
}
