package formats

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/sandrepro/sandrepro/diffing/internal/blob"
	"github.com/sandrepro/sandrepro/diffing/internal/field"
)

const gettextMagic = 0x950412de

func isGettext(head []byte, _ blob.Blob) bool {
	return le(head, 0, 4) == gettextMagic || be(head, 0, 4) == gettextMagic
}

// listGettext gives the header of a .mo file as fields, and the messages as text.
func listGettext(s Source) (Listing, error) {
	c := load(s.Whole, little)
	whole := blob.Of(c.data)
	if be(c.data, 0, 4) == gettextMagic {
		c.order = big
	}
	c.take(4)
	var fields fieldSet
	fields.add(field.Number("revision", c.number(4)), field.Text("byte order", c.order.String()))
	count, originals, translations := c.number(4), c.number(4), c.number(4)
	if !whole.Holds(originals, 8*count) || !whole.Holds(translations, 8*count) {
		return Listing{}, cmp.Or(c.err, io.ErrUnexpectedEOF)
	}
	covered := []blob.Extent{blob.At(0, 28), blob.At(originals, 8*count), blob.At(translations, 8*count)}
	hashSize := c.number(4)
	covered = append(covered, blob.At(c.number(4), 4*hashSize))
	message := func(table, i int64) []byte {
		entry := whole.Bytes(table+8*i, 8)
		at := blob.At(numberAt(entry, 4, 4, c.order), numberAt(entry, 0, 4, c.order))
		covered = append(covered, at)
		return bytes.ReplaceAll(whole.Bytes(at.Offset, at.Size), []byte{0}, []byte("\n")) // between plural forms
	}
	var text []byte
	for i := range count {
		original, translation := message(originals, i), message(translations, i)
		if len(original) > 0 || i > 0 {
			text = fmt.Appendf(text, "msgid %s\nmsgstr %s\n", bytes.ReplaceAll(original, []byte{4}, []byte(" | ")), translation) // after a context
		} else {
			for line := range strings.Lines(string(translation)) {
				name, value, _ := strings.Cut(line, ":")
				fields.addText(name, cmp.Or(strings.TrimSpace(value), "(empty)"))
			}
		}
		if int64(len(text)) > 4*whole.Size {
			return Listing{}, errors.New("its messages overlap")
		}
	}
	list := listOf([]*Member{part("messages", text)}, fields.list...)
	list.Rest = func() (blob.Blob, error) { return blob.Uncovered(whole, covered), nil }
	return list, c.err
}
