package source

import (
	"context"
	"debug/dwarf"
	"debug/elf"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/sandrepro/sandrepro/internal/replay"
	"github.com/sandrepro/sandrepro/internal/toolchain"
)

// nativeHook returns the hook for a program that the build linked with debug information, or
// nil. The compiler that linked the program compiles the hook, so the two are sure to agree.
func (f *Finder) nativeHook(ctx context.Context, id int, code []*file) *hook {
	program, linker := f.At(f.Nodes[id].Program), -1
	for program != nil && linker < 0 {
		writer := &f.Nodes[program.Writers[0]]
		if program = nil; toolchain.Is(writer.Name, toolchain.Stage) {
			linker = f.driver(writer.Caller)
		} else if len(writer.Inputs) == 1 && writer.Inputs[0].Opened < writer.Start {
			program = writer.Inputs[0].Content // It was copied.
		}
	}
	debug := debugInfo(f.Real(f.Nodes[id].Program))
	if linker < 0 || debug == nil || !toolchain.Is(f.Nodes[linker].Name, toolchain.CDriver) {
		return nil
	}
	if f.preload == nil {
		step := replay.Step{Process: linker, Args: []string{
			f.Nodes[linker].Program, "-xc", "-shared", "-fPIC", "-DLOG=" + strconv.Quote(f.hookPath("log")),
			"-o", f.hookPath("preload.so"), f.hookPath("preload.c"), "-ldl",
		}}
		putFile(&step, f.hookPath("preload.c"), embedded("preload.c"))
		result, err := f.replay(ctx, step)
		if err != nil || result.ExitCode != 0 {
			return nil
		}
		f.preload = result.Files[f.hookPath("preload.so")].Data
	}
	return &hook{name: "preload.so", data: f.preload, variable: "LD_PRELOAD", value: "%s/preload.so ", locate: func(entry string) (position, bool) {
		addresses, ours := strings.CutPrefix(entry, path.Base(f.words(id)[0])+":")
		for word := range strings.FieldsSeq(addresses) {
			// A return address is that of the instruction after the call.
			if address, err := strconv.ParseUint(word, 16, 64); ours && err == nil {
				if p, ok := lineAt(debug, address-1, code); ok {
					return p, true
				}
			}
		}
		return position{}, false
	}}
}

// debugInfo returns nil for a program that has none.
func debugInfo(name string) *dwarf.Data {
	program, err := elf.Open(name)
	if err != nil {
		return nil
	}
	defer program.Close()
	data, _ := program.DWARF() // It is nil then.
	return data
}

// lineAt returns the line of some files that an address was compiled from.
func lineAt(debug *dwarf.Data, address uint64, code []*file) (position, bool) {
	unit, err := debug.Reader().SeekPC(address)
	if err != nil {
		return position{}, false
	}
	var entry dwarf.LineEntry
	if table, err := debug.LineReader(unit); err != nil || table == nil || table.SeekPC(address, &entry) != nil || entry.File == nil {
		return position{}, false
	}
	// The folder may have been mapped to another.
	named, _ := best(code, func(source *file) int {
		return count(strings.HasSuffix("/"+path.Clean(entry.File.Name), "/"+source.path)) - count(path.Base(source.path) != path.Base(entry.File.Name))*2
	})
	named = slices.DeleteFunc(named, func(source *file) bool { return entry.Line < 1 || entry.Line > len(source.lines) })
	if len(named) != 1 {
		return position{}, false
	}
	return position{named[0], entry.Line}, true
}
