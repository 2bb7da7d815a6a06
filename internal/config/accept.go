package config

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"

	"github.com/sandrepro/sandrepro/report"
)

// AddAccepts appends to a file, which need not exist, the entries that choose
// returns for those that it has. The rest of the file stays byte for byte.
func AddAccepts(path string, choose func(known []report.Accept) []report.Accept) error {
	saved, err := readFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("cannot read the settings in %s: %w", path, err)
	}
	var before, after Config
	if err := before.read(allFlags(), saved, filepath.Dir(path)); err != nil {
		return fmt.Errorf("%s:%w", path, err)
	}
	entries := choose(before.Accept)
	if len(entries) == 0 {
		return nil
	}
	added, err := toml.Marshal(map[string]any{"accept": entries})
	if err != nil {
		return err
	}
	if added, err = appendix(saved, added); err != nil {
		return err
	}
	whole := slices.Concat(saved, added)
	if len(whole) > maxFileSize {
		return fmt.Errorf("%d more entries would take %s over the limit of 1 MiB: write wider ones by hand", len(entries), path)
	}
	if err := after.read(allFlags(), whole, filepath.Dir(path)); err != nil {
		return fmt.Errorf("%s is unchanged, since it could not be read with the new entries (line %w). If it has accept = [...], write [[accept]] tables instead", path, err)
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	if _, err = file.Write(added); err != nil {
		err = errors.Join(err, file.Truncate(int64(len(saved)))) // half an entry would spoil the file
	}
	return errors.Join(err, file.Close())
}

// appendix gives text the line ends and the encoding of the saved file, and a blank line before it.
func appendix(saved, text []byte) ([]byte, error) {
	old, err := decode(saved)
	if err != nil {
		return nil, err
	}
	if len(old) > 0 {
		text = append([]byte("\n"), text...)
	}
	if len(old) > 0 && !bytes.HasSuffix(old, []byte("\n")) {
		text = append([]byte("\n"), text...)
	}
	if bytes.Contains(old, []byte("\r\n")) {
		text = bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n"))
	}
	for mark, order := range map[string]unicode.Endianness{"\xff\xfe": unicode.LittleEndian, "\xfe\xff": unicode.BigEndian} {
		if bytes.HasPrefix(saved, []byte(mark)) {
			return unicode.UTF16(order, unicode.IgnoreBOM).NewEncoder().Bytes(text)
		}
	}
	return text, nil
}
