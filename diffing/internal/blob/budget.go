package blob

import (
	"cmp"
	"fmt"
	"io"
	"sync/atomic"
)

// LimitError says that a container is sound, but too much.
type LimitError struct {
	Limit int64
	Of    string
}

func (e LimitError) Error() string { return fmt.Sprintf("past the limit of %d %s", e.Limit, e.Of) }

// Budget bounds what is read from one side's file, at all depths.
type Budget struct {
	MaxMembers, MaxExpanded int64
	// Stopped returns an error once the comparison has ended.
	Stopped func() error

	members, expanded atomic.Int64
}

// CountMembers charges n members.
func (b *Budget) CountMembers(n int) error {
	if b.members.Add(int64(n)) > b.MaxMembers {
		return LimitError{b.MaxMembers, "members"}
	}
	return b.Stopped()
}

// CountExpanded charges n bytes that were decoded.
func (b *Budget) CountExpanded(n int64) error {
	// Checking n alone keeps a size from a header from wrapping the sum.
	if n < 0 || n > b.MaxExpanded || b.expanded.Add(n) > b.MaxExpanded {
		return LimitError{b.MaxExpanded, "expanded bytes"}
	}
	return b.Stopped()
}

// Meter charges what r yields.
func (b *Budget) Meter(r io.Reader) io.Reader { return meter{r, b} }

type meter struct {
	io.Reader
	budget *Budget
}

func (m meter) Read(p []byte) (int, error) {
	n, err := m.Reader.Read(p)
	return n, cmp.Or(m.budget.CountExpanded(int64(n)), err)
}
