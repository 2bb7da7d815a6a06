package formats

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/sandrepro/sandrepro/diffing/internal/blob"
	"github.com/sandrepro/sandrepro/diffing/internal/codecs"
	"github.com/sandrepro/sandrepro/diffing/internal/field"
)

const (
	rpmLeadSize    = 96
	rpmHeaderMagic = "\x8e\xad\xe8\x01"
	// rpmStrippedMagic starts each member of the payload in format 6, and in 4 if a file is over 4 GiB.
	rpmStrippedMagic = "07070X"
	rpmLongSizes     = 5008
	// The limits that rpm itself puts on a header.
	rpmMaxTags = 1 << 16
	rpmMaxData = 256 << 20
)

// The types of a tag's value. The integers take 1 << (type - rpmInt8) bytes.
const (
	rpmInt8   = 2
	rpmInt32  = 4
	rpmInt64  = 5
	rpmBinary = 7
)

// rpmTag is a tag's name, and how it relates to the rest of the package.
type rpmTag struct {
	name string
	// mirrors is set if the payload holds the same, or determines it.
	mirrors bool
}

var rpmTags = sync.OnceValue(func() map[uint32]rpmTag {
	return map[uint32]rpmTag{
		1000: {name: "package name"}, 1001: {name: "version"}, 1002: {name: "release"}, 1003: {name: "epoch"},
		1004: {name: "summary"}, 1005: {name: "description"}, 1006: {name: field.HeaderTime},
		1007: {name: "build host"}, 1010: {name: "distribution"}, 1011: {name: "vendor"}, 1014: {name: "license"},
		1015: {name: "packager"}, 1020: {name: "url"}, 1022: {name: "architecture"},
		1023: {name: "pre-install script"}, 1024: {name: "post-install script"},
		1025: {name: "pre-uninstall script"}, 1026: {name: "post-uninstall script"},
		1039: {name: "owner"}, 1040: {name: "group"}, 1044: {name: "source package"}, 1047: {name: "provides"},
		1049: {name: "requires"}, 1050: {name: "required versions"}, 1064: {name: "rpm version"},
		1080: {name: "changelog times"}, 1081: {name: "changelog names"}, 1082: {name: "changelog"},
		1094: {name: "cookie"}, 1113: {name: "provided versions"}, 1122: {name: "compiler flags"},
		1125: {name: field.Compression}, 1126: {name: "compression level"}, 1132: {name: "platform"},
		1146: {name: "source package id"}, 5099: {name: "spec"},
		1009: {name: field.Size, mirrors: true}, 1028: {name: "file sizes", mirrors: true},
		1030: {name: "file modes", mirrors: true}, 1034: {name: "file mtimes", mirrors: true},
		1035: {name: "file digests", mirrors: true}, 1036: {name: "link targets", mirrors: true},
		1096: {name: "file inodes", mirrors: true}, 1116: {name: "folder indexes", mirrors: true},
		1117: {name: "file names", mirrors: true}, 1118: {name: "folder names", mirrors: true},
		1142: {name: "file classes", mirrors: true}, 5008: {name: "file sizes", mirrors: true},
		5009: {name: field.Size, mirrors: true}, 5092: {name: "payload digest", mirrors: true},
		5097: {name: "unpacked payload digest", mirrors: true},
		5112: {name: "payload size", mirrors: true}, 5113: {name: "unpacked payload size", mirrors: true},
		5121: {name: "payload SHA-512", mirrors: true}, 5122: {name: "unpacked payload SHA-512", mirrors: true},
		5123: {name: "payload SHA3", mirrors: true}, 5124: {name: "unpacked payload SHA3", mirrors: true},
	}
})

func listRPM(s Source) (Listing, error) {
	var signature, header, mirrored []field.Field
	var slack blob.Slack
	end, err := eachRPMTag(s.Whole, rpmLeadSize, &slack, func(number, _ uint32, value []byte) {
		signature = append(signature, field.Hex(fmt.Sprint("signature tag ", number), value).AsDerived())
	})
	if err != nil {
		return Listing{}, err
	}
	values := map[uint32]string{}
	end, err = eachRPMTag(s.Whole, (end+7)&^7, &slack, func(number, kind uint32, value []byte) {
		values[number] = rpmText(kind, value)
		tag := rpmTags()[number]
		f := field.Text(cmp.Or(tag.name, fmt.Sprint("tag ", number)), values[number])
		if tag.name == field.HeaderTime && kind == rpmInt32 && len(value) == 4 {
			f = field.Unix(tag.name, big.Uint32(value))
		}
		if tag.mirrors {
			mirrored = append(mirrored, f.AsDerived())
		} else {
			header = append(header, f)
		}
	})
	header = append(header, field.Text("lead", strings.ReplaceAll(string(s.Whole.Bytes(0, rpmLeadSize)), "\x00", "")))
	payload := s.Whole.From(end)
	list := listOf([]*Member{{Name: "payload", Stored: payload}}, slices.Concat(mirrored, header, signature)...)
	list.Rest = func() (blob.Blob, error) { return slack.Rest(bytes.NewReader(nil)) }
	// rpm strips the payload just where it writes the sizes as 64 bits.
	if err != nil || values[rpmLongSizes] == "" {
		return list, err
	}
	r := &cpioReader{input: payload.Reader(), files: rpmFiles(values), slack: slack}
	var outside func() (blob.Blob, error)
	if codec := codecs.Of(payload.Bytes(0, HeadSize)); codec != nil {
		decoder, err := codec.Open(r.input)
		if err != nil {
			return Listing{}, err
		}
		r.input, list.Decoder = s.Budget.Meter(decoder), decoder
		outside = func() (blob.Blob, error) { return codecs.Outside(decoder, payload) }
	}
	list.Next, list.Rest = r.next, func() (blob.Blob, error) {
		rest, err := blob.TrailingData(r.input)
		if err == nil && outside != nil {
			r.slack.Add(rest.Load(nil))
			rest, err = outside()
		}
		if err != nil {
			return rest, err
		}
		return r.slack.Rest(rest.Reader())
	}
	return list, nil
}

// rpmFile is what the header says of a member of a stripped payload.
type rpmFile struct {
	folder, name string
	size         int64
	fields       []field.Field
}

func rpmFiles(values map[uint32]string) (files []rpmFile) {
	const modes, mtimes, flags, devices, inodes, folderIndexes, names, folders, ghost = 1030, 1034, 1037, 1095, 1096, 1116, 1117, 1118, 64
	columns := map[uint32][]string{}
	text := func(tag uint32, i int64) string {
		if columns[tag] == nil {
			columns[tag] = strings.Split(values[tag], "\n")
		}
		if i < 0 || i >= int64(len(columns[tag])) {
			return ""
		}
		return columns[tag][i]
	}
	number := func(tag uint32, i int64) int64 { return new(numberParser).parse(text(tag, i), 10) }
	lastLink := map[[2]int64]int64{}
	for i := int64(0); text(rpmLongSizes, i) != ""; i++ {
		mode, folder := number(modes, i), text(folders, number(folderIndexes, i))
		file := rpmFile{folder: folder[:min(len(folder), maxName)], name: text(names, i)}
		file.fields = []field.Field{field.Type(mode), field.Unix(field.Mtime, number(mtimes, i)), field.Mode(mode)}
		kind, inode := file.fields[0].Value, [2]int64{number(devices, i), number(inodes, i)}
		if kind == "file" || kind == "symlink" {
			file.size = max(number(rpmLongSizes, i), 0)
		}
		// Of hard links, the last alone has the content.
		if kind == "file" && number(flags, i)&ghost == 0 && inode[1] > 0 {
			if earlier, linked := lastLink[inode]; linked {
				files[earlier].size = 0
			}
			lastLink[inode] = i
		}
		files = append(files, file)
	}
	return files
}

// eachRPMTag visits the tags of the header at offset and returns its end.
func eachRPMTag(whole blob.Blob, offset int64, slack *blob.Slack, visit func(number, kind uint32, value []byte)) (end int64, err error) {
	const entrySize, lastRegionTag = 16, 64
	intro := whole.Bytes(offset, entrySize)
	if len(intro) < entrySize || string(intro[:4]) != rpmHeaderMagic {
		return 0, errors.New("a header is missing")
	}
	count, size := int64(big.Uint32(intro[8:])), int64(big.Uint32(intro[12:]))
	if count > rpmMaxTags || size > rpmMaxData || !whole.Holds(offset+entrySize, count*entrySize+size) {
		return 0, io.ErrUnexpectedEOF
	}
	index, data := whole.Bytes(offset+entrySize, count*entrySize), whole.Bytes(offset+entrySize+count*entrySize, size)
	unused, unread := size, bytes.Clone(data)
	for ; len(index) > 0; index = index[entrySize:] {
		number, kind := big.Uint32(index), big.Uint32(index[4:])
		value, ok := rpmValue(blob.Of(data).Bytes(int64(big.Uint32(index[8:])), size), kind, int64(big.Uint32(index[12:])))
		if unused -= int64(len(value)); !ok || unused < 0 {
			return 0, fmt.Errorf("tag %d lies outside its header or overlaps another", number)
		}
		clear(blob.Of(unread).Bytes(int64(big.Uint32(index[8:])), int64(len(value))))
		if number > lastRegionTag { // a region only counts the tags
			visit(number, kind, value)
		}
	}
	slack.Add(unread)
	return offset + entrySize + count*entrySize + size, nil
}

// rpmValue cuts count values of a type from the start of data.
func rpmValue(data []byte, kind uint32, count int64) (value []byte, ok bool) {
	size := count
	switch {
	case kind >= rpmInt8 && kind <= rpmInt64:
		size <<= kind - rpmInt8
	case kind > rpmInt64 && kind != rpmBinary:
		for size = 0; count > 0; count-- {
			n := bytes.IndexByte(data[size:], 0)
			if n < 0 {
				return nil, false
			}
			size += int64(n) + 1
		}
	}
	return blob.Of(data).Bytes(0, size), size <= int64(len(data))
}

// rpmText writes each of a tag's values on a line.
func rpmText(kind uint32, value []byte) string {
	switch {
	case kind >= rpmInt8 && kind <= rpmInt64:
		var lines []string
		for width := 1 << (kind - rpmInt8); len(value) > 0; value = value[width:] {
			lines = append(lines, fmt.Sprint(uint64(be(value, 0, int64(width)))))
		}
		return strings.Join(lines, "\n")
	case kind > rpmInt64 && kind != rpmBinary:
		return strings.ReplaceAll(strings.TrimSuffix(string(value), "\x00"), "\x00", "\n")
	}
	return fmt.Sprintf("%x", value)
}
