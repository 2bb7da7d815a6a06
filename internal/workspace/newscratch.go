package workspace

import (
	"os"
	"path/filepath"

	"github.com/sandrepro/sandrepro/internal/workspace/scratch"
)

// NewScratch makes scratch space, outside the source if it can. A caller needs its
// own to unpack or shape a source ahead of [Open], and must close it.
func NewScratch(source string) (*scratch.Space, error) {
	if dir, err := resolveSource(source); err == nil {
		source = dir
	}
	space, err := scratch.New([]string{os.TempDir(), "/tmp", "/var/tmp"}, filepath.Clean(source))
	return space, explain(err, os.TempDir())
}
