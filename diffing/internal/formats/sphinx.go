package formats

import (
	"bytes"
	"io"
	"strings"

	"github.com/sandrepro/sandrepro/diffing/internal/codecs"
)

// listSphinx reads an objects.inv: four lines of text, then a zlib stream.
func listSphinx(s Source) (Listing, error) {
	const headerLines = 4
	lines := bytes.SplitAfterN(s.Whole.Bytes(0, maxName), []byte("\n"), headerLines+1)
	if len(lines) <= headerLines {
		return Listing{}, io.ErrUnexpectedEOF
	}
	var fields fieldSet
	size := 0
	for _, line := range lines[:headerLines] {
		name, value, named := strings.Cut(strings.Trim(string(line), "# \n"), ":")
		if size += len(line); !named {
			name, value = "comment", name
		}
		fields.addText(name, strings.TrimSpace(value))
	}
	return listOf([]*Member{s.packed("objects", s.Whole.From(int64(size)), codecs.OpenZlib)}, fields.list...), nil
}
