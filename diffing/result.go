package diffing

import (
	"encoding/json"
	"time"
	"unicode/utf8"
)

// Result is the outcome of a comparison. It survives a round trip through JSON.
type Result struct {
	// Files lists the files that differ, in order of name.
	Files []File `json:"files"`
}

// Equal reports whether nothing differs.
func (r *Result) Equal() bool { return len(r.Files) == 0 }

// File holds the differences of one pair of files.
type File struct {
	// Path is the file's name below the first root, or below the second if
	// only that has it. For two single files it is the first one's path.
	Path string `json:"path"`
	// SecondPath is set if the second file has another name.
	SecondPath string `json:"second_path,omitempty"`
	// Differences is never empty, and at least one of them does not follow
	// from another.
	Differences []Difference `json:"differences"`
	// Omitted counts the differences left out past [Options.MaxDifferences].
	// Those that follow from another are left out first and are not counted.
	Omitted int `json:"omitted,omitempty"`
	// Unexamined lists the parts that may differ in ways that Differences does not
	// show. An omitted change that only repeats a listed one is no such part.
	Unexamined []Gap `json:"unexamined,omitempty"`
}

// Gap is a member or section, or a whole file, that was not examined to its end.
type Gap struct {
	// Inside is as in a [Difference].
	Inside []string `json:"inside,omitempty"`
	// Why names the limit.
	Why string `json:"why"`
}

// Difference is one change, or a number of like changes folded into one.
type Difference struct {
	// Inside is the chain of members and sections from the file down to the
	// change, by their names on the first side: ["app/bin/app", ".rodata"].
	// A compression layer adds no name. It is empty for the file itself.
	Inside []string `json:"inside,omitempty"`
	// Format is that of the innermost container around the change: ELF for a
	// section, Tar for a member's content or mtime, Gzip for its header time.
	// It is empty for the content or name of a plain file.
	Format Format `json:"format,omitempty"`
	Kind   Kind   `json:"kind"`
	// Field names what differs if Kind is Metadata.
	Field  Field `json:"field,omitempty"`
	First  Side  `json:"first,omitzero"`
	Second Side  `json:"second,omitzero"`
	// Reordered is set if both sides hold the same lines, strings, words or
	// members in another order.
	Reordered bool `json:"reordered,omitempty"`
	// Count is the number of changes folded into this one, which is then the
	// example. It is 0 for a single change.
	Count int `json:"count,omitempty"`
	// Follows is set if this is only the consequence of another difference
	// in the same file: a checksum, size, offset, address or build id.
	Follows bool `json:"follows,omitempty"`
	// DigestOf is set if this is a checksum, size or build id of something else that
	// differs, mostly in another file. It holds that file's path, then the members.
	DigestOf []string `json:"digest_of,omitempty"`
	// Note says what else a reader must know, such as the damage or limit
	// that stopped a parser.
	Note string `json:"note,omitempty"`
}

// Kind is the sort of a [Difference].
type Kind string

// The kinds of difference.
const (
	Text       Kind = "text"        // lines differ
	Binary     Kind = "binary"      // bytes differ
	Metadata   Kind = "metadata"    // a named field differs
	OnlyFirst  Kind = "only-first"  // the second side lacks this file, member or section
	OnlySecond Kind = "only-second" // the first side lacks it
)

// Format names a container.
type Format string

// Some of the formats that are opened; docs/diff.md names them all. A deb is an Ar,
// a jar or wheel a Zip, and a container image a Tar.
const (
	Tar      Format = "tar"
	Zip      Format = "zip"
	Ar       Format = "ar"
	RPM      Format = "rpm"
	Cpio     Format = "cpio"
	Squashfs Format = "squashfs"
	Gzip     Format = "gzip"
	XZ       Format = "xz"
	Zstd     Format = "zstd"
	Bzip2    Format = "bzip2"
	Zlib     Format = "zlib"
	ELF      Format = "elf"
	PE       Format = "pe"
	Pyc      Format = "pyc"
)

// Field names a piece of metadata. Formats add fields of their own to those below.
type Field string

// The fields that formats share.
const (
	FieldName        Field = "name"         // paired by content; or the name in a gzip header
	FieldType        Field = "type"         // "file", "directory", "symlink", ...
	FieldLinkTarget  Field = "link target"  // of a symbolic or hard link
	FieldExecutable  Field = "executable"   // "yes" or "no", for a file on disk
	FieldMode        Field = "mode"         // octal, as "0644"
	FieldOwner       Field = "owner"        // "uid:gid", then " (user:group)" where names are stored
	FieldSetID       Field = "set-id"       // the mode and owner of a setuid or setgid file; it follows from those
	FieldMtime       Field = "mtime"        // of a member, or of a pyc's source
	FieldUTCMtime    Field = "mtime (UTC)"  // in a zip's extra field, beside the local mtime
	FieldAtime       Field = "atime"        // of a member
	FieldCtime       Field = "ctime"        // of a member
	FieldInode       Field = "inode"        // of a cpio member
	FieldHeaderTime  Field = "header time"  // of the container itself: gzip, PE, squashfs, rpm
	FieldMemberOrder Field = "member order" // names from the first place where the orders part, one a line
	FieldCompression Field = "compression"  // method, level or compressor
	FieldBuildID     Field = "build id"     // GNU or Go
	FieldUUID        Field = "uuid"         // an id that tools draw at random unless they are given one
	FieldDebugLink   Field = "debug link"   // the name and checksum of a file of debug information
	FieldChecksum    Field = "checksum"
	FieldSize        Field = "size"
	FieldLayout      Field = "layout" // offsets, addresses, padding and other bytes between the members
)

// Side is what one of the two files holds at a [Difference].
type Side struct {
	// Data is a field's value, or the differing bytes with what surrounds
	// them: whole lines of text, or the whole printable string in a binary
	// and some bytes each way. It is empty where lines were only added on
	// the other side. Very long stretches are cut, with a note.
	Data []byte `json:"-"`
	// Data[Start:End] is the part that differs.
	Start int `json:"start,omitempty"`
	End   int `json:"end,omitempty"`
	// Offset is the position of Data[Start] in the innermost member or
	// section, after decompression.
	Offset int64 `json:"offset,omitempty"`
	// Line is the number of Data's first line, from 1, if Kind is Text.
	Line int `json:"line,omitempty"`
	// Time is the value of a field that holds a time. A zip's DOS time has
	// no zone and is given as if it were UTC.
	Time time.Time `json:"time,omitzero"`
}

// Changed returns the part of Data that differs.
func (s Side) Changed() []byte {
	end := min(max(s.End, 0), len(s.Data))
	return s.Data[min(max(s.Start, 0), end):end]
}

// storedSide is a Side in JSON, whose strings cannot hold arbitrary bytes.
type storedSide struct {
	Text   string `json:"text,omitempty"`
	Base64 []byte `json:"base64,omitempty"`
	sideFields
}

type sideFields Side

// MarshalJSON writes Data as "text" if it is UTF-8, and as "base64" otherwise.
func (s Side) MarshalJSON() ([]byte, error) {
	stored := storedSide{Base64: s.Data, sideFields: sideFields(s)}
	if utf8.Valid(s.Data) {
		stored.Text, stored.Base64 = string(s.Data), nil
	}
	return json.Marshal(stored)
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (s *Side) UnmarshalJSON(data []byte) error {
	var stored storedSide
	if err := json.Unmarshal(data, &stored); err != nil {
		return err
	}
	*s = Side(stored.sideFields)
	if s.Data = stored.Base64; stored.Text != "" {
		s.Data = []byte(stored.Text)
	}
	return nil
}
