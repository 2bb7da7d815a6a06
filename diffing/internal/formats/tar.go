package formats

import (
	"archive/tar"
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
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
	tape := &tarTape{input: input}
	archive := tar.NewReader(tape)
	var slack blob.Slack
	var sparse io.Reader
	next := func() (*Member, error) {
		if sparse != nil { // Only its end tells how much of it is stored.
			if _, err := io.Copy(io.Discard, sparse); err != nil {
				return nil, err
			}
			sparse, tape.from = nil, tape.position
		}
		h, err := archive.Next()
		addTarSlack(&slack, tape.kept, -tape.from&(tarBlock-1), h)
		tape.kept, tape.from = tape.kept[:0], tape.position
		if errors.Is(err, io.EOF) {
			return nil, nil
		}
		if err != nil && !errors.Is(err, tar.ErrInsecurePath) { // no name is ever used as a path
			return nil, err
		}
		m := &Member{Name: h.Name, Fields: tarFields(h)}
		switch {
		case isSparse(h):
			sparse, tape.from = s.Budget.Meter(archive), math.MaxInt64
			m.Stream = sparse
		case h.Typeflag >= tar.TypeLink && h.Typeflag <= tar.TypeFifo: // these have no content, whatever their size says
		case s.Stream != nil:
			m.Stream, tape.from = archive, tape.position+h.Size
		default:
			offset := tape.position
			tape.from += h.Size
			if !s.Whole.Holds(offset, h.Size) {
				return nil, io.ErrUnexpectedEOF
			}
			m.Stored = s.Whole.Slice(offset, h.Size)
		}
		return m, nil
	}
	return Listing{Next: next, Rest: func() (blob.Blob, error) { return slack.Rest(input) }}, nil
}

const tarBlock = 512

// tarTape keeps what the library reads from an offset on: a member's padding, and the next one's headers.
type tarTape struct {
	input          io.Reader
	position, from int64
	kept           []byte
}

func (t *tarTape) Read(p []byte) (int, error) {
	const most = 8 << 20
	if len(t.kept) > most {
		return 0, blob.LimitError{Limit: most, Of: "bytes of one member's headers"}
	}
	n, err := t.input.Read(p)
	t.kept = append(t.kept, p[min(max(t.from-t.position, 0), int64(n)):n]...)
	t.position += int64(n)
	return n, err
}

// Seek lets the library skip content. Where it fails, the library reads instead.
func (t *tarTape) Seek(offset int64, whence int) (_ int64, err error) {
	file, seekable := t.input.(io.Seeker)
	if !seekable {
		return 0, errors.ErrUnsupported
	}
	t.position, err = file.Seek(offset, whence)
	return t.position, err
}

// addTarSlack finds what the library passed over on its way to h, which is nil at the end.
func addTarSlack(slack *blob.Slack, raw []byte, padding int64, h *tar.Header) {
	afterText := func(text []byte) []byte { _, rest, _ := bytes.Cut(text, []byte{0}); return rest }
	c := cursor{data: raw}
	slack.Add(c.take(padding))
	last := map[byte][]byte{}
	for len(c.data) >= tarBlock && c.err == nil {
		block := c.take(tarBlock)
		kind, unused := block[156], block[257:]
		switch string(block[257:263]) {
		case "ustar\x00":
			unused = block[500:]
			slack.Add(afterText(block[265:297]), afterText(block[297:329]), afterText(block[345:500]))
		case "ustar ":
			if unused = block[369:]; kind == tar.TypeGNUSparse {
				unused = block[495:]
			}
			slack.Add(afterText(block[265:297]), afterText(block[297:329]))
		}
		slack.Add(afterText(block[:100]), afterText(block[157:257]), unused)
		if !strings.ContainsRune("xgLK", rune(kind)) {
			break
		}
		size, _ := strconv.ParseInt(strings.Trim(string(block[124:136]), " \x00"), 8, 64)
		body := c.take(size)
		// A later header of a kind overrides an earlier one, and a later record one with its key.
		slack.Add(last[kind], c.take(-size&(tarBlock-1)))
		switch last[kind] = body; {
		case h == nil, kind == tar.TypeXHeader && !isSparse(h) && bytes.Count(body, []byte("\n")) != paxLines(h):
			slack.Add(body)
		case kind == tar.TypeGNULongName || kind == tar.TypeGNULongLink:
			slack.Add(afterText(body))
		}
	}
}

func paxLines(h *tar.Header) (lines int) {
	for key, value := range h.PAXRecords {
		lines += 1 + strings.Count(key, "\n") + strings.Count(value, "\n")
	}
	return lines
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
		field.Number(field.Size, h.Size).AsDerived(), // first, since only the content explains it
		field.Text("type", tarType(h.Typeflag)),
		field.Time(field.Mtime, h.ModTime),
		owner,
		field.Mode(h.Mode),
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
