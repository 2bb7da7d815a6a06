package intercept

import (
	"bytes"
	"strings"

	"golang.org/x/sys/unix"
)

// Image is a program that has been loaded and has yet to run its first instruction.
type Image struct {
	Memory

	pathBuf            *[unix.PathMax]byte
	argsStart, argsEnd uint64
	// aux holds the auxiliary vector by key, up to the last that is of use.
	aux [52]auxEntry
}

type auxEntry struct{ addr, value uint64 }

// Entries of the auxiliary vector, from linux/auxvec.h.
const (
	// AtPageSize is never 0 in an image that could be read.
	AtPageSize = 6
	// AtLoader holds the address of the dynamic loader, or 0.
	AtLoader = 7

	atIgnore = 1
	atRandom = 25
	atExecFn = 31
	atUID    = 11
)

// readImage parses a new stack: argc, argv, envp and the auxiliary vector.
func (s *Session) readImage(pid int, regs *registers) *Image {
	img := &Image{Memory: Memory{pid, regs.compatMode()}, pathBuf: &s.pathBuf}
	words := wordReader{Memory: img.Memory, addr: regs.stack()}
	firstOfList := func() uint64 {
		first := words.next()
		for word := first; word != 0; {
			word = words.next()
		}
		return first
	}
	words.next()
	img.argsStart = firstOfList()
	img.argsEnd = firstOfList()
	for {
		addr := words.addr
		key := words.next()
		if key == 0 {
			break
		}
		if value := words.next(); key < uint64(len(img.aux)) {
			img.aux[key] = auxEntry{addr, value}
		}
	}
	if img.argsEnd == 0 {
		// The strings lie in order: arguments, environment, the program's name.
		img.argsEnd = img.aux[atExecFn].value
	}
	return img
}

// Invocation is the path that exec was given, and the argument list, with a script's
// interpreter in front.
func (img *Image) Invocation() (path string, args []string) {
	path, _ = img.path(img.aux[atExecFn].value, img.pathBuf) // a killed task reads as empty
	if block := img.arguments(); block != nil {
		args = strings.Split(string(bytes.TrimSuffix(block, []byte{0})), "\x00")
	}
	return path, args
}

func (img *Image) arguments() []byte {
	if img.argsStart == 0 || img.argsEnd <= img.argsStart {
		return nil
	}
	buf := make([]byte, img.argsEnd-img.argsStart)
	if !img.Read(img.argsStart, buf) {
		return nil
	}
	return buf
}

// Environment is the variables that exec was given, each ended by a NUL.
func (img *Image) Environment() []byte {
	// The program's name follows them.
	buf := make([]byte, max(img.aux[atExecFn].value, img.argsEnd)-img.argsEnd)
	if !img.Read(img.argsEnd, buf) {
		return nil
	}
	return buf
}

// SetRandom replaces the bytes with which the kernel seeds a program.
func (img *Image) SetRandom(seed [16]byte) { img.Write(img.aux[atRandom].value, seed[:]) }

// Aux returns an entry of the auxiliary vector, or zero.
func (img *Image) Aux(key uint64) uint64 { return img.aux[key].value }

// SetIDs changes the real and effective user and group in the auxiliary vector, where
// the kernel puts the four one after another.
func (img *Image) SetIDs(uid, gid uint32) {
	var entries []byte
	for i, id := range []uint32{uid, uid, gid, gid} {
		entries = img.AppendWord(img.AppendWord(entries, atUID+uint64(i)), uint64(id))
	}
	img.Write(img.aux[atUID].addr, entries)
}

// SetAux changes an entry of the auxiliary vector, if there is one.
func (img *Image) SetAux(key, value uint64) {
	if entry := img.aux[key]; entry.addr != 0 && entry.value != value {
		img.Write(entry.addr+uint64(img.WordSize()), img.AppendWord(nil, value))
	}
}

// EditArgs lets edit change the arguments in place. Each is ended by a NUL.
func (img *Image) EditArgs(edit func([]byte)) {
	if args := img.arguments(); args != nil {
		edit(args)
		img.Write(img.argsStart, args)
	}
}

// HideAux takes an entry out of the auxiliary vector.
func (img *Image) HideAux(key uint64) {
	if entry := img.aux[key]; entry.addr != 0 {
		img.Write(entry.addr, img.AppendWord(nil, atIgnore))
	}
}
