package diffing

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// isTar knows a tar by its first header's checksum, as the oldest kind has no magic.
func isTar(head []byte, _ blob) bool {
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

func listTar(s source) (listing, error) {
	file := s.whole.reader()
	input := s.stream
	if input == nil {
		input = file
	}
	archive := tar.NewReader(input)
	next := func() (*member, error) {
		h, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil, nil
		}
		if err != nil && !errors.Is(err, tar.ErrInsecurePath) { // no name is ever used as a path
			return nil, err
		}
		m := &member{name: h.Name, fields: tarFields(h)}
		switch {
		case isSparse(h):
			m.stream = meter{archive, s.c, s.side}
		case s.stream != nil:
			m.stream = archive
		case h.Typeflag < tar.TypeLink || h.Typeflag > tar.TypeFifo: // these have no content, whatever their size says
			offset, _ := file.Seek(0, io.SeekCurrent) // cannot fail
			if !s.whole.holds(offset, h.Size) {
				return nil, io.ErrUnexpectedEOF
			}
			m.stored = s.whole.slice(offset, h.Size)
		}
		return m, nil
	}
	return listing{next: next, rest: func() (blob, error) { return trailingData(input) }}, nil
}

func isSparse(h *tar.Header) bool {
	return h.Typeflag == tar.TypeGNUSparse || h.PAXRecords["GNU.sparse.major"] != "" || h.PAXRecords["GNU.sparse.map"] != ""
}

func tarFields(h *tar.Header) []field {
	owner := ownerField(int64(h.Uid), int64(h.Gid))
	if h.Uname != "" || h.Gname != "" {
		owner.value += " (" + h.Uname + ":" + h.Gname + ")"
	}
	fields := []field{
		textField(FieldType, tarType(h.Typeflag)),
		timeField(FieldMtime, h.ModTime),
		owner,
		modeField(h.Mode),
		numberField(FieldSize, h.Size).asDerived(),
	}
	if h.Linkname != "" {
		fields = append(fields, textField(FieldLinkTarget, h.Linkname))
	}
	if !h.AccessTime.IsZero() {
		fields = append(fields, timeField(FieldAtime, h.AccessTime))
	}
	if !h.ChangeTime.IsZero() {
		fields = append(fields, timeField(FieldCtime, h.ChangeTime))
	}
	if h.Devmajor != 0 || h.Devminor != 0 {
		fields = append(fields, textField("device", fmt.Sprintf("%d,%d", h.Devmajor, h.Devminor)))
	}
	if len(h.PAXRecords) == 0 {
		return fields
	}
	parsed := []string{"path", "linkpath", "size", "uid", "gid", "uname", "gname", "mtime", "atime", "ctime"}
	for _, key := range slices.Sorted(maps.Keys(h.PAXRecords)) {
		if h.Typeflag == tar.TypeXGlobalHeader || !slices.Contains(parsed, key) {
			f := textField(Field("pax "+key), h.PAXRecords[key])
			f.derived = strings.HasPrefix(key, "GNU.sparse.") || strings.Contains(key, "checksum")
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
