package config

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/pflag"
)

const (
	// FileName is the file that is looked for in the source.
	FileName = "sandrepro.toml"
	// maxFileSize is a thousand times what a file needs.
	maxFileSize = 1 << 20
)

// Load adds the settings of a file to those that the flags have made, which win.
// The file is profile or, if that is empty, the folder's own, which need not exist.
func (c *Config) Load(flags *pflag.FlagSet, profile, folder string) error {
	path := profile
	if profile == "" {
		path = filepath.Join(folder, FileName)
		if _, err := os.Lstat(path); err != nil {
			return nil
		}
	}
	saved, err := readFile(path)
	if err != nil {
		return fmt.Errorf("cannot read the settings in %s: %w", path, err)
	}
	if err := c.read(flags, saved, filepath.Dir(path)); err != nil {
		return fmt.Errorf("%s:%w", path, err)
	}
	return nil
}

func readFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	var saved []byte
	if err == nil {
		defer file.Close()
		saved, err = io.ReadAll(io.LimitReader(file, maxFileSize+1))
	}
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, failure.Err
	}
	if len(saved) > maxFileSize {
		return nil, errors.New("it is over the limit of 1 MiB: is it the right file?")
	}
	return saved, err
}
