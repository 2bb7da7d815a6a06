package home

import (
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
)

// Require makes folders, and not links, of the Go modules that a go.mod or go.sum file
// names: Go compiles in them, and scripts look through them. Go reports a damaged file itself.
func (h *Home) Require(name string, text []byte) {
	add := func(m module.Version) {
		path, _ := module.EscapePath(m.Path)
		version, _ := module.EscapeVersion(m.Version)
		h.modules[goModules+"/"+path+"@"+version] = true
	}
	if name == "go.sum" {
		for line := range strings.Lines(string(text)) {
			if fields := strings.Fields(line); len(fields) == 3 {
				add(module.Version{Path: fields[0], Version: fields[1]})
			}
		}
	} else if file, err := modfile.ParseLax(name, text, nil); err == nil {
		for _, required := range file.Require {
			add(required.Mod)
		}
	}
}
