package formats

import (
	"bytes"
	"io"
	"strconv"
	"strings"

	"github.com/klauspost/compress/zlib"

	"github.com/sandrepro/sandrepro/diffing/internal/blob"
)

var (
	pdfObjectStart = pattern(`(\d+)\s+\d+\s+$`)
	pdfTime        = pattern(`/(CreationDate|ModDate|LastModified|M)\s*\(([^()]*)\)`)
	pdfLength      = pattern(`/Length\s+(\d+)(\s+\d+\s+R)?`)
	pdfFirst       = pattern(`/First\s+(\d+)`)
	pdfDeflated    = pattern(`/Filter\s*\[?\s*/FlateDecode`)
	pdfType        = pattern(`/Type\s*/(ObjStm|XRef|Metadata)\b`)
	// pdfID matches the ids that writers make by hashing the time, the path and the content.
	pdfID = pattern(`(?:/|x[ma]pMM:)(ID|DocumentID|InstanceID|DocChecksum)\s*(\[[^\]]*\]|/\w+|=["'][^"']*|>[^<]+)`)
	// pdfOffsets matches the lines of a cross-reference table, and the other offsets.
	pdfOffsets = pattern(`\d{10} \d{5} [nf]\s*|(?:startxref|/Prev|/XRefStm)\s+\d+`)
)

// pdfFile finds objects by reading through the file, not by its table of offsets.
// So those that a later revision replaced are compared too.
type pdfFile struct {
	Source
	members []*Member
	ids     fieldSet
	// held counts the bytes that were decoded into memory.
	held int
}

func listPDF(s Source) (Listing, error) {
	c := load(s.Whole, big)
	p := pdfFile{Source: s}
	var between []byte
	for data := c.data; len(data) > 0 && c.err == nil; {
		before, after, found := bytes.Cut(data, []byte("obj"))
		near := max(0, len(before)-32)
		at := pdfObjectStart().FindSubmatchIndex(before[near:])
		if !found || at == nil {
			between, data = append(between, data[:len(data)-len(after)]...), after
			continue
		}
		between = append(between, bytes.TrimLeft(before[:near+at[0]], " \r\n")...)
		data, c.err = p.readObject("object "+string(before[near+at[2]:near+at[3]]), after)
	}
	p.add("(trailer)", pdfOffsets().ReplaceAll(between, nil))
	for i, id := range p.ids.list {
		p.ids.list[i] = id.AsDerived()
	}
	return listOf(p.members, p.ids.list...), c.err
}

// readObject adds the object that data starts with, and returns what follows it.
func (p *pdfFile) readObject(name string, data []byte) (rest []byte, err error) {
	text, rest, found := bytes.Cut(data, []byte("endobj"))
	if !found {
		return nil, io.ErrUnexpectedEOF
	}
	start := len(text)
	for _, keyword := range []string{"stream\n", "stream\r\n"} {
		if i := bytes.Index(text[:start], []byte(keyword)); i >= 0 && bytes.HasSuffix(bytes.TrimSpace(text[:i]), []byte(">>")) {
			start = i + len(keyword)
		}
	}
	if start == len(text) && !bytes.HasSuffix(bytes.TrimSpace(text), []byte("stream")) {
		p.add(name, text)
		return rest, nil
	}
	// A stream may hold either keyword, so its length counts where that is given and right.
	text, data = text[:start], data[start:]
	size := bytes.Index(data, []byte("endstream"))
	if match := pdfLength().FindSubmatch(text); match != nil && match[2] == nil {
		if n, err := strconv.Atoi(string(match[1])); err == nil && bytes.Contains(blob.Of(data).Bytes(int64(n), 12), []byte("endstream")) {
			size = n
		}
	}
	if size < 0 {
		return nil, io.ErrUnexpectedEOF
	}
	_, rest, _ = bytes.Cut(data[size:], []byte("endobj"))
	return rest, p.addStream(name, pdfLength().ReplaceAll(text, nil), data[:size])
}

// add takes the times and ids out of an object's text.
func (p *pdfFile) add(name string, text []byte) {
	var times fieldSet
	if bytes.Contains(text, []byte("xmp:")) {
		text = times.extract(text, xmpTime())
	}
	if bytes.Contains(text, []byte("ID")) {
		text = p.ids.extract(text, pdfID())
	}
	m := part(name, bytes.TrimSpace(times.extract(text, pdfTime())), times.list...)
	// A bare number is the length of a stream.
	m.Derived = m.Stored.Size > 0 && len(bytes.Trim(text, " \r\n0123456789")) == 0
	p.members = append(p.members, m)
}

func (p *pdfFile) addStream(name string, dictionary, stream []byte) (err error) {
	kind, deflated := "", pdfDeflated().Match(dictionary)
	if match := pdfType().FindSubmatch(dictionary); match != nil {
		kind = string(match[1])
	}
	p.add(name, pdfOffsets().ReplaceAll(pdfFirst().ReplaceAll(dictionary, nil), nil))
	m := part(name+" stream", stream)
	if deflated && (kind == "ObjStm" || kind == "Metadata") {
		if stream, err = p.inflate(stream); err != nil {
			return err
		}
		if p.held += len(stream); p.held > maxLoaded {
			return errTooLarge
		}
	}
	switch {
	case kind == "ObjStm":
		return p.addPacked(dictionary, stream)
	case kind == "Metadata":
		p.add(m.Name, stream)
		return nil
	case kind == "XRef":
		m.Derived = true
	case deflated:
		m = p.packed(m.Name, m.Stored, zlib.NewReader)
	}
	p.members = append(p.members, m)
	return nil
}

// addPacked adds the objects of an object stream, which starts with their numbers and offsets.
func (p *pdfFile) addPacked(dictionary, stream []byte) error {
	match := pdfFirst().FindSubmatch(dictionary)
	if match == nil {
		return errDamaged
	}
	numbers := numberParser{}
	first := numbers.parse(string(match[1]), 10)
	index, objects := strings.Fields(string(blob.Of(stream).Bytes(0, first))), blob.Of(stream).From(first)
	index = append(index, "", strconv.FormatInt(objects.Size, 10))
	for i := 0; i+3 < len(index); i += 2 {
		from, to := numbers.parse(index[i+1], 10), numbers.parse(index[i+3], 10)
		if numbers.err != nil || to < from {
			return errDamaged
		}
		p.add("object "+index[i], objects.Bytes(from, to-from))
	}
	return nil
}
