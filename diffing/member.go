package diffing

import "io"

// member is one entry of an archive.
type member struct {
	name   string
	fields []field
	// stored is the member as the archive holds it, where that can be read
	// at any offset. It is the content itself unless unpack is set.
	stored blob
	// unpack decodes the content.
	unpack func() (io.ReadCloser, error)
	// stream is the content of a member of a stream, valid until the next member.
	stream io.Reader
	// derived is set if the content is computed from the other members.
	derived bool
	// position counts the members before this one.
	position int
}

func (m *member) field(name Field) string {
	for _, f := range m.fields {
		if f.name == name {
			return f.value
		}
	}
	return ""
}

func (m *member) kind() string { return m.field(FieldType) }

func (m *member) open() (io.ReadCloser, error) {
	switch {
	case m.unpack != nil:
		return m.unpack()
	case m.stream != nil:
		return io.NopCloser(m.stream), nil
	}
	return io.NopCloser(m.stored.reader()), nil
}

// listing yields an archive's members in order.
type listing struct {
	// next returns nil after the last member.
	next func() (*member, error)
	// fields describe the archive as a whole.
	fields []field
	// rest returns, after the last member, the bytes that belong to none.
	rest func() (blob, error)
}

// source is an archive to be listed: a blob, or else a stream.
type source struct {
	c      *comparison
	side   int
	whole  blob
	stream io.Reader
}

type lister func(source) (listing, error)

func archiveOpener(format Format, list lister) opener {
	return func(c *comparison, at place, a, b blob) error {
		return c.compareArchives(at.in(format), list, [2]source{{c: c, whole: a}, {c: c, side: 1, whole: b}})
	}
}
