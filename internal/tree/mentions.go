package tree

import (
	"bytes"
	"os"

	"golang.org/x/sys/unix"
)

// chunkSize is how much of a file is searched at a time.
const chunkSize = 1 << 20

// Mention returns one of the words that a regular file holds, the earliest in the list
// if they lie close together, or "". A word is no longer than a path. What cannot be read holds none.
func Mention(path string, words []string) string {
	file, err := os.OpenFile(path, os.O_RDONLY|unix.O_NONBLOCK|unix.O_NOFOLLOW, 0)
	if err != nil {
		return ""
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return ""
	}
	// Chunks overlap, so that a word which begins in one is whole in it.
	buffer := make([]byte, min(info.Size(), chunkSize+unix.PathMax))
	for offset := int64(0); offset < info.Size(); offset += chunkSize {
		n, _ := file.ReadAt(buffer, offset)
		for _, word := range words {
			if bytes.Contains(buffer[:n], []byte(word)) {
				return word
			}
		}
	}
	return ""
}
