package tree

import (
	"bytes"
	"iter"
	"os"

	"golang.org/x/sys/unix"
)

// chunkSize is how much of a file is searched at a time.
const chunkSize = 1 << 20

// Mentions yields each of the words that a regular file holds, with the rest of the
// path or name that it begins there, and each such pair once. What cannot be read holds none.
func Mentions(path string, words []string) iter.Seq2[string, string] {
	return func(yield func(word, rest string) bool) {
		file, err := os.OpenFile(path, os.O_RDONLY|unix.O_NONBLOCK|unix.O_NOFOLLOW, 0)
		if err != nil {
			return
		}
		defer func() { _ = file.Close() }()
		info, err := file.Stat()
		if err != nil {
			return
		}
		seen := map[string]bool{}
		// Chunks overlap, so that a path which begins in one is whole in it.
		buffer := make([]byte, min(info.Size(), chunkSize+unix.PathMax))
		for offset := int64(0); offset < info.Size(); offset += chunkSize {
			n, _ := file.ReadAt(buffer, offset)
			for _, word := range words {
				for rest := range after(buffer[:n], word) {
					if !seen[word+rest] && !yield(word, rest) {
						return
					}
					seen[word+rest] = true
				}
			}
		}
	}
}

// after yields what follows each mention of a word that begins within a chunk.
func after(text []byte, word string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for rest := text; ; {
			var found bool
			if _, rest, found = bytes.Cut(rest, []byte(word)); !found || len(text)-len(rest)-len(word) >= chunkSize {
				return
			}
			name := rest[:min(len(rest), unix.PathMax)]
			if end := bytes.IndexAny(name, "\x00\t\n :\"'"); end >= 0 {
				name = name[:end]
			}
			if !yield(string(name)) {
				return
			}
		}
	}
}
