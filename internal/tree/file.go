package tree

import (
	"crypto/sha256"
	"encoding/hex"
	"io"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// WriteFile writes a file, and makes its folder first.
func WriteFile(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o644)
}

// open opens a file at a path of any length below root. It never waits on a FIFO.
func open(root, path string) (*os.File, error) {
	dir, err := os.OpenRoot(root)
	if err != nil {
		return nil, err
	}
	defer func() { _ = dir.Close() }()
	return dir.OpenFile(path, os.O_RDONLY|unix.O_NONBLOCK, 0)
}

// Head returns up to the first n bytes of a file below root, and none if it cannot be read.
func Head(root, path string, n int64) string {
	file, err := open(root, path)
	if err != nil {
		return ""
	}
	defer func() { _ = file.Close() }()
	head, _ := io.ReadAll(io.LimitReader(file, n))
	return string(head)
}

// Equal tells whether the files at one path below two roots can be read and have the same bytes.
func Equal(firstRoot, secondRoot, path string) bool {
	first, firstErr := digest(open(firstRoot, path))
	second, secondErr := digest(open(secondRoot, path))
	return firstErr == nil && secondErr == nil && first == second
}

// Digest is the SHA-256 of a file, in hex. It never waits for a FIFO to open.
func Digest(path string) (string, error) {
	return digest(os.OpenFile(path, os.O_RDONLY|unix.O_NONBLOCK, 0))
}

func digest(file *os.File, err error) (string, error) {
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return hex.EncodeToString(hash.Sum(nil)), err
}
