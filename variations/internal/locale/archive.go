package locale

import (
	"bytes"
	"encoding/binary"
	"io"
	"os"
	"path/filepath"
	"strings"
)

// localeFiles names the file of each category, in glibc's numbering. LC_ALL has none.
var localeFiles = [...]string{
	"LC_CTYPE", "LC_NUMERIC", "LC_TIME", "LC_COLLATE", "LC_MONETARY", "LC_MESSAGES/SYS_LC_MESSAGES", "",
	"LC_PAPER", "LC_NAME", "LC_ADDRESS", "LC_TELEPHONE", "LC_MEASUREMENT", "LC_IDENTIFICATION",
}

// archivedLocale is one locale of glibc's locale-archive.
type archivedLocale struct {
	name  string
	files [len(localeFiles)]struct{ Offset, Size uint32 }
}

// readLocaleArchive lists an archive. One that is missing or damaged has no locales.
func readLocaleArchive(path string) []archivedLocale {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	return parseLocaleArchive(file)
}

// parseLocaleArchive follows the layout in glibc's locale/locarchive.h.
func parseLocaleArchive(archive io.ReaderAt) []archivedLocale {
	const magic, maxSlots, maxName = 0xde020109, 1 << 14, 64
	read := func(offset uint32, into any) bool {
		return binary.Read(io.NewSectionReader(archive, int64(offset), 1<<32), binary.NativeEndian, into) == nil
	}
	var header struct{ Magic, Serial, SlotsOffset, SlotsUsed, Slots uint32 }
	if !read(0, &header) || header.Magic != magic || header.Slots > maxSlots {
		return nil
	}
	slots := make([]uint32, 3*header.Slots) // Each is a hash, a name's offset and a record's.
	if !read(header.SlotsOffset, slots) {
		return nil
	}
	var found []archivedLocale
	for ; len(slots) > 0; slots = slots[3:] {
		var locale archivedLocale
		var text [maxName]byte
		// A record begins with a count of references.
		if slots[2] == 0 || !read(slots[1], text[:]) || !read(slots[2]+4, &locale.files) {
			continue
		}
		name, _, _ := bytes.Cut(text[:], []byte{0})
		if locale.name = string(name); filepath.IsLocal(locale.name) && !strings.Contains(locale.name, "/") {
			found = append(found, locale)
		}
	}
	return found
}

// unpackLocales writes each locale as a folder, in the form that LOCPATH wants.
func unpackLocales(archive string, locales []archivedLocale, folder string) error {
	if len(locales) == 0 {
		return nil
	}
	data, err := os.ReadFile(archive)
	if err != nil {
		return err
	}
	// Locales share their large tables, and so do the copies.
	written := map[uint32]string{}
	for _, locale := range locales {
		for category, part := range locale.files {
			end := int64(part.Offset) + int64(part.Size)
			if localeFiles[category] == "" || end > int64(len(data)) {
				continue
			}
			path := filepath.Join(folder, locale.name, localeFiles[category])
			if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
				return err
			}
			if os.Link(written[part.Offset], path) == nil {
				continue
			}
			if err := os.WriteFile(path, data[part.Offset:end], 0o644); err != nil {
				return err
			}
			written[part.Offset] = path
		}
	}
	return nil
}
