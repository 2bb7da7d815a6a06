package workspace

import (
	"errors"
	"os"
	"path/filepath"
)

// Workplace is the folder that holds the copy and what the build put beside it, as the build saw it.
func (c *Copy) Workplace() string { return c.folders()[0] }

// linkOldPaths lets the paths at which the build saw its tree and home lead to where they
// have been moved, since the files that it generated still hold those.
func (v *Visit) linkOldPaths() (undo func() error) {
	var made []string
	for _, move := range [][2]string{{v.built.layout.Tree, v.moved.layout.Tree}, {v.built.Seen.Home, v.Seen.Home}} {
		link := move[0]
		if move[0] == move[1] || !isBelowAny(link, v.built.stage) {
			continue
		}
		if v.built.workspace.options.Mounts {
			link = v.built.RealPath(link)
		}
		// Without the link, a step that needs it fails, and that proves nothing.
		if os.Mkdir(filepath.Dir(link), 0o755) == nil {
			made = append(made, filepath.Dir(link))
		}
		if os.Symlink(move[1], link) == nil {
			made = append(made, link)
		}
	}
	return func() (err error) {
		for i := range made {
			err = errors.Join(err, os.Remove(made[len(made)-1-i]))
		}
		return err
	}
}
