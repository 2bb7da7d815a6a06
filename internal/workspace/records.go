package workspace

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/sandrepro/sandrepro/internal/toolchain"
	"github.com/sandrepro/sandrepro/internal/tree"
	"github.com/sandrepro/sandrepro/internal/workspace/bookkeeping"
)

// maxScript is how much of a script is searched.
const maxScript = 4 << 20

// records tells which files of the build's slot are a build system's own.
func (c *Copy) records() *bookkeeping.Tree {
	records := bookkeeping.In(c.slot, c.after)
	records.MerelyRan, records.Served = c.merelyRan(), c.served()
	return records
}

// merelyRan returns a test of whether Python cached a module's bytecode unasked:
// the module is the source's own, and nothing in the build calls for compiling.
func (c *Copy) merelyRan() func(module string) bool {
	compiles := sync.OnceValue(c.asksForBytecode)
	top := c.inSlot(c.top())
	return func(module string) bool {
		name, inside := tree.Within(top, module)
		return inside && c.source.root.Find(name) != nil && !c.wrote(c.source.relative(name)) && !compiles()
	}
}

// asksForBytecode tells whether a command line or a script of the build names Python's compiler.
func (c *Copy) asksForBytecode() bool {
	asks := func(text string) bool {
		return slices.ContainsFunc([]string{"compileall", "py_compile", "py-compile", "py3compile", "byte_compile"},
			func(word string) bool { return strings.Contains(text, word) })
	}
	for _, process := range c.trace.Processes {
		if asks(strings.Join(process.Args, " ")) {
			return true
		}
	}
	for name := range c.uses() {
		script := path.Ext(name) == ".py" || path.Ext(name) == ".sh" || c.source.root.Find(name).IsExecutable()
		if script && !toolchain.IsDependency(name) && asks(tree.Head(c.source.top, name, maxScript)) {
			return true
		}
	}
	return false
}

// served returns a test of whether the build wrote a file elsewhere after its last
// in a folder of the slot. Bytecode and empty stamp files say nothing of that.
func (c *Copy) served() func(dir string) bool {
	answers := map[string]bool{}
	return func(dir string) bool {
		if _, known := answers[dir]; !known {
			var inside, outside int64
			for name, node := range c.made {
				if !node.IsFile() || node.Size == 0 || path.Ext(name) == ".pyc" {
					continue
				}
				if _, within := tree.Within(dir, path.Join(c.inSlot(c.Real.Tree), name)); within {
					inside = max(inside, node.Stamp.CTime)
				} else {
					outside = max(outside, node.Stamp.CTime)
				}
			}
			answers[dir] = outside > inside
		}
		return answers[dir]
	}
}
