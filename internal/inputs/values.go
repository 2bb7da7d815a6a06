package inputs

import (
	"context"
	"encoding/binary"
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/internal/toolchain"
	"github.com/sandrepro/sandrepro/report"
	"github.com/sandrepro/sandrepro/sandbox"
)

// embedded lists the inputs whose values stand in an artifact. Reading a variable
// takes no system call, so nothing else shows that.
func (b Traced) embedded(ctx context.Context) (found []report.Input) {
	if len(b.Trace.Processes) == 0 {
		return nil
	}
	meanings := map[string][]report.Input{}
	for _, entry := range b.Caller {
		// One that the sandbox replaced is varied, and no input. SHELL's value begins many a script.
		if name, value, _ := strings.Cut(entry, "="); name != "SHELL" && isTelling(value) && slices.Contains(b.Trace.Processes[0].Env, entry) {
			value = value[:min(len(value), longestValue)]
			meanings[value] = append(meanings[value], report.Input{Kind: report.InputVariable, Name: name})
		}
	}
	for id, p := range b.Nodes {
		var uname unix.Utsname
		if b.Wrote[id] && p.Facts&sandbox.SawUname != 0 && toolchain.Is(p.Program, toolchain.Interpreter) && unix.Uname(&uname) == nil {
			meanings[unix.ByteSliceToString(uname.Machine[:])] = []report.Input{machineName}
			break
		}
	}
	s := newSearch(meanings)
	for _, seen := range b.searched() {
		if ctx.Err() == nil {
			s.file(b.Real(seen))
		}
	}
	for _, value := range s.found {
		if !b.InSource(value) {
			found = append(found, meanings[value]...)
		}
	}
	return found
}

// isTelling is false for a value that many a file holds by chance, such as "1" or "false".
func isTelling(value string) bool {
	return len(value) >= 8 || len(value) >= 5 && strings.ContainsAny(value, "0123456789")
}

// searched lists the artifacts and, if any is an archive, what the build made on the way to them.
func (b Traced) searched() []string {
	if !slices.ContainsFunc(b.Ends, toolchain.IsArchiveName) {
		return b.Ends
	}
	paths := slices.Clone(b.Ends)
	for content := range b.Contents {
		if final := content.Final(); final != "" && !content.IsPipe() {
			paths = append(paths, final)
		}
	}
	slices.Sort(paths)
	return slices.DeleteFunc(slices.Compact(paths), toolchain.IsArchiveName)
}

const (
	longestValue = 256
	// mostSearched keeps a disk image from slowing a check.
	mostSearched = 256 << 20
)

// search looks for many values in one pass, by a table of their first four bytes.
type search struct {
	wanted, found []string
	starts        [1 << 16]bool
	left          int64
	buffer        []byte
}

func hash(start []byte) uint16 { return uint16(binary.LittleEndian.Uint32(start) * 0x9e3779b1 >> 16) }

func newSearch(values map[string][]report.Input) *search {
	s := &search{left: mostSearched, buffer: make([]byte, 128<<10)}
	for value := range values {
		s.wanted, s.starts[hash([]byte(value))] = append(s.wanted, value), true
	}
	return s
}

// file finds nothing in what is gone, or is no regular file.
func (s *search) file(path string) {
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return
	}
	file, err := os.Open(path)
	if err != nil {
		return
	}
	defer file.Close()
	// Chunks overlap, so that a value which begins in one is whole in it.
	for offset := int64(0); s.left > 0 && len(s.wanted) > 0; offset += int64(len(s.buffer) - longestValue) {
		n, err := file.ReadAt(s.buffer, offset)
		s.left -= int64(n)
		if s.chunk(s.buffer[:n]); err != nil {
			return
		}
	}
}

func (s *search) chunk(data []byte) {
	for ; len(data) >= 4; data = data[1:] {
		if !s.starts[hash(data)] {
			continue
		}
		s.wanted = slices.DeleteFunc(s.wanted, func(value string) bool {
			held := len(data) >= len(value) && string(data[:len(value)]) == value
			if held {
				s.found = append(s.found, value)
			}
			return held
		})
	}
}
