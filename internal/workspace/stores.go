package workspace

import (
	"path/filepath"

	"github.com/sandrepro/sandrepro/internal/toolchain"
	"github.com/sandrepro/sandrepro/internal/tree"
	"github.com/sandrepro/sandrepro/internal/workspace/home"
)

// findModules tells the home which Go modules the source requires.
func (w *Workspace) findModules() {
	if !w.sourceHas("go.mod") {
		return
	}
	for name, node := range w.source.root.All() {
		if (node.Name == "go.mod" || node.Name == "go.sum") && !toolchain.IsDependency(name) {
			w.home.Require(node.Name, []byte(tree.Head(w.source.top, name, maxScript)))
		}
	}
}

// view is empty for the prepare command, whose links must work for the builds that inherit them.
func (c *Copy) view() home.View {
	if c.slot == c.stage {
		return home.View{}
	}
	options := c.workspace.options
	view := home.View{Seen: c.Seen.Home, Mounts: options.Mounts, Source: options.Source}
	for _, path := range options.Writable {
		if path, err := tree.Resolve(path); err == nil {
			view.Writable = append(view.Writable, path)
		}
	}
	return view
}

// nameOriginals turns each refused write in a bound store into one at the store's own
// path, which is the one that the user can allow.
func (c *Copy) nameOriginals() {
	for i, denial := range c.trace.Denials {
		for _, bind := range c.binds {
			if inside, ok := tree.Within(bind.To, denial.Target); ok {
				c.trace.Denials[i].Target = filepath.Join(bind.From, inside)
			}
		}
	}
}
