package formats

import (
	"cmp"
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/sandrepro/sandrepro/diffing/internal/blob"
	"github.com/sandrepro/sandrepro/diffing/internal/field"
)

// sqliteFile reads the rows of a database. Indexes follow from those, and are left out.
type sqliteFile struct {
	whole blob.Blob
	// usable is a page without the bytes that extensions reserve.
	pageSize, usable int64
	// read holds the pages so far. None is used twice, which bounds the work.
	read map[int64]bool
}

func listSQLite(s Source) (Listing, error) {
	head := s.Whole.Bytes(0, 100)
	f := &sqliteFile{whole: s.Whole, pageSize: be(head, 16, 1)<<8 | be(head, 17, 1)<<16, read: map[int64]bool{}}
	if f.usable = f.pageSize - be(head, 20, 1); f.usable < 480 || s.Whole.Size > maxLoaded {
		return Listing{}, errors.New("its pages are too small, or it is over the limit of 128 MiB")
	}
	var schema []byte
	var tables [][]string
	err := f.eachRow(1, 0, func(row []string) error {
		// The rowid, then the type, name, table, root page and SQL.
		if len(row) != 6 {
			return errDamaged
		}
		if schema = append(append(schema, row[5]...), '\n'); row[1] == "table" && row[4] != "0" {
			tables = append(tables, row)
		}
		return nil
	})
	list := listOf([]*Member{part("schema", schema)})
	first := list.Next
	list.Next = func() (m *Member, err error) {
		if m, _ = first(); m == nil && len(tables) > 0 {
			m, err = f.table(s, tables[0])
			tables = tables[1:]
		}
		return m, err
	}
	list.Fields = []field.Field{
		field.Number("page size", f.pageSize), field.Number("user version", be(head, 60, 4)), field.Number("application id", be(head, 68, 4)),
		field.Number("library version", be(head, 96, 4)), field.Number("change counter", be(head, 24, 4)).AsDerived(),
	}
	return list, err
}

// table gives a line to each row, with the name of each column.
func (f *sqliteFile) table(s Source, entry []string) (*Member, error) {
	root, _ := strconv.ParseInt(entry[4], 10, 64)
	columns := append([]string{"rowid"}, sqliteColumns(entry[5])...)
	var text []byte
	err := f.eachRow(root, 0, func(row []string) error {
		for i, value := range row {
			// A table without rowids stores its key first, so the names may not fit.
			if i < len(columns) && row[0] != "" {
				text = append(append(text, columns[i]...), '=')
			}
			if text = append(append(text, value...), ", "...); len(text) > 2*maxLoaded {
				return errTooLarge
			}
		}
		text = append(text[:len(text)-2], '\n')
		return nil
	})
	return part("table "+entry[2], text), cmp.Or(err, s.Budget.CountExpanded(int64(len(text))))
}

// sqliteColumns returns the first word of each definition in CREATE TABLE.
func sqliteColumns(sql string) (names []string) {
	depth, start := 0, 0
	for i, c := range sql {
		if c == '(' {
			depth++
		}
		if depth == 1 && strings.ContainsRune("(,)", c) {
			if words := strings.Fields(sql[start:i]); c != '(' && len(words) > 0 {
				names = append(names, strings.Trim(words[0], "\"'`[]"))
			}
			start = i + 1
		}
		if c == ')' {
			depth--
		}
	}
	return names
}

func (f *sqliteFile) page(number int64) ([]byte, error) {
	if f.read[number] || number < 1 || number > f.whole.Size/f.pageSize {
		return nil, errDamaged
	}
	f.read[number] = true
	return f.whole.Bytes((number-1)*f.pageSize, f.usable), nil
}

// eachRow walks a b-tree. A row is its rowid, if it has one, and then its values.
func (f *sqliteFile) eachRow(number int64, depth int, visit func([]string) error) error {
	const hasRowids, isLeaf, deepest = 1, 8, 20
	page, err := f.page(number)
	if err != nil || depth > deepest {
		return errDamaged
	}
	header := page
	if number == 1 {
		header = page[100:]
	}
	rowids, leaf := header[0]&hasRowids != 0, header[0]&isLeaf != 0
	pointers, used := int64(12), 0
	if leaf {
		pointers = 8
	}
	for i := int64(0); i < be(header, 3, 2) && err == nil; i++ {
		cell := &cursor{data: blob.Of(page).Bytes(be(header, pointers+2*i, 2), f.usable), order: big}
		used += len(cell.data)
		if !leaf {
			err = f.eachRow(cell.number(4), depth+1, visit)
		}
		if err == nil && (leaf || !rowids) {
			err = f.readRow(cell, rowids, visit)
		}
		if used -= len(cell.data); used > len(page) {
			return errDamaged
		}
	}
	if !leaf && err == nil {
		return f.eachRow(be(header, 8, 4), depth+1, visit)
	}
	return err
}

func (f *sqliteFile) readRow(cell *cursor, rowids bool, visit func([]string) error) error {
	size, row := sqliteVarint(cell), []string{""}
	// How much of a long record stays in its cell is fixed by the format.
	least, most := (f.usable-12)*32/255-23, (f.usable-12)*64/255-23
	if rowids {
		row[0], most = strconv.FormatInt(sqliteVarint(cell), 10), f.usable-35
	}
	local := size
	if size > most {
		if local = least + (size-least)%(f.usable-4); local > most {
			local = least
		}
	}
	record := cell.take(local)
	for next := be(cell.data, 0, 4); int64(len(record)) < size && cell.err == nil; {
		page, err := f.page(next)
		if err != nil {
			return err
		}
		next, record = be(page, 0, 4), append(record, page[4:]...)
	}
	values := &cursor{data: record, order: big}
	headerSize := sqliteVarint(values)
	kinds := &cursor{data: values.take(headerSize - int64(len(record)-len(values.data))), order: big}
	for kinds.more() && values.err == nil {
		row = append(row, sqliteValue(values, sqliteVarint(kinds)))
	}
	if err := cmp.Or(cell.err, values.err); err != nil {
		return err
	}
	return visit(row)
}

func sqliteVarint(c *cursor) (n int64) {
	for range 8 {
		b := c.number(1)
		if n = n<<7 | b&0x7f; b < 0x80 {
			return n
		}
	}
	return n<<8 | c.number(1)
}

func sqliteValue(c *cursor, kind int64) string {
	switch {
	case kind >= 1 && kind <= 6:
		size := [...]int64{1, 2, 3, 4, 6, 8}[kind-1]
		var padded [8]byte
		copy(padded[:], c.take(size))
		return strconv.FormatInt(be(padded[:], 0, 8)>>(64-8*size), 10)
	case kind == 7:
		return strconv.FormatFloat(math.Float64frombits(uint64(c.number(8))), 'f', -1, 64)
	case kind == 8 || kind == 9:
		return strconv.FormatInt(kind-8, 10)
	case kind >= 12: // a blob or text
		return string(c.take((kind - 12) / 2))
	}
	return "NULL"
}
