package detour

import (
	"errors"

	"github.com/sandrepro/sandrepro/sandbox/internal/intercept"
	"github.com/sandrepro/sandrepro/sandbox/internal/vdso"
	"github.com/sandrepro/sandrepro/sandbox/internal/view"
)

// Possible is false, so every run goes as under Policy.NoDetours.
const Possible = false

// Marked lets no call through the filter.
func Marked() intercept.Marked { return intercept.Marked{} }

func detourStubs(view.Plain, uint64) vdso.Assembled { return vdso.Assembled{} }

func (s *Set) write(intercept.MemoryFile, uint64, int, Detour) error { return errors.ErrUnsupported }

func (s *Set) disable(intercept.MemoryFile, uint64) error { return errors.ErrUnsupported }
