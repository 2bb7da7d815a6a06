package formats

import (
	"bytes"
	"cmp"
	"time"

	"github.com/klauspost/compress/zlib"

	"github.com/sandrepro/sandrepro/diffing/internal/blob"
	"github.com/sandrepro/sandrepro/diffing/internal/codecs"
	"github.com/sandrepro/sandrepro/diffing/internal/field"
)

const pngMagic = "\x89PNG\r\n\x1a\n"

// listPNG gives the time and the texts as fields, and the other chunks as members.
func listPNG(s Source) (Listing, error) {
	c := load(s.Whole.From(int64(len(pngMagic))), big)
	var members []*Member
	var fields fieldSet
	var pixels []byte
	for kind, held := "", 0; kind != "IEND" && c.err == nil; {
		size := c.number(4)
		kind = string(c.take(4))
		data := c.take(size)
		c.take(4) // the checksum
		keyword, value, _ := bytes.Cut(data, []byte{0})
		switch kind {
		case "IDAT":
			pixels = append(pixels, data...)
		case "tIME":
			part := func(i int64) int { return int(be(data, i, 1)) }
			fields.add(field.Time(kind, time.Date(int(be(data, 0, 2)), time.Month(part(2)), part(3), part(4), part(5), part(6), 0, time.UTC)))
		case "tEXt", "zTXt", "iTXt":
			text, err := pngText(s, kind, value)
			if held += len(text); held > maxLoaded {
				err = errTooLarge
			}
			c.err = cmp.Or(c.err, err)
			fields.addText(string(keyword), string(fields.extract(text, xmpTime())))
		case "iCCP":
			members = append(members, s.packed(kind+" "+string(keyword), blob.Of(value).From(1), zlib.NewReader))
		default:
			members = append(members, part(kind, data))
		}
	}
	list := listOf(append(members, s.packed("IDAT", blob.Of(pixels), codecs.OpenZlib)), fields.list...)
	list.Rest = func() (blob.Blob, error) { return blob.Of(c.data), nil }
	return list, c.err
}

// pngText returns the text of a chunk, from what follows its keyword.
func pngText(s Source, kind string, value []byte) ([]byte, error) {
	switch kind {
	case "zTXt":
		return s.inflate(blob.Of(value).From(1).Load(nil))
	case "iTXt": // a flag, a method, a language and the keyword in that language come first
		parts := bytes.SplitN(blob.Of(value).From(2).Load(nil), []byte{0}, 3)
		if be(value, 0, 1) != 0 {
			return s.inflate(parts[len(parts)-1])
		}
		return parts[len(parts)-1], nil
	}
	return value, nil
}
