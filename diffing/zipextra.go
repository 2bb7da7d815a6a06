package diffing

import (
	"cmp"
	"fmt"
	"time"
)

// zipExtra gathers the fields of a member's two extra blocks, each field once.
type zipExtra struct{ fields []field }

func (x *zipExtra) set(f field) {
	for i := range x.fields {
		if x.fields[i].name == f.name {
			x.fields[i] = f
			return
		}
	}
	x.fields = append(x.fields, f)
}

func (x *zipExtra) parse(extra []byte) {
	const mostFields = 32
	for len(extra) >= 4 && len(x.fields) < mostFields {
		id, size := little.Uint16(extra), min(int(little.Uint16(extra[2:])), len(extra)-4)
		data := extra[4 : 4+size]
		extra = extra[4+size:]
		switch {
		case id == 0x0001 || id == 0 || id == 0xd935: // zip64 sizes and offsets; padding that aligns the content
		case id == 0x5455 && size > 0:
			x.parseTimes(data[0], data[1:])
		case id == 0x000a && size >= 32: // NTFS: tenths of microseconds since 1601
			for i, name := range []Field{FieldUTCMtime, FieldAtime, FieldCtime} {
				ticks := little.Uint64(data[8+8*i:])
				x.set(timeField(name, time.Unix(int64(ticks/1e7)-11644473600, int64(ticks%1e7)*100)))
			}
		case id == 0x7875 && size == 11 && data[1] == 4:
			x.set(ownerField(int64(little.Uint32(data[2:])), int64(little.Uint32(data[7:]))))
		default:
			x.set(textField(Field(fmt.Sprintf("extra field %#04x", id)), cmp.Or(fmt.Sprintf("%x", data), "present")))
		}
	}
}

func (x *zipExtra) parseTimes(present byte, data []byte) {
	for i, name := range []Field{FieldUTCMtime, FieldAtime, FieldCtime} {
		if present&(1<<i) != 0 && len(data) >= 4 {
			x.set(unixField(name, little.Uint32(data)))
			data = data[4:]
		}
	}
}
