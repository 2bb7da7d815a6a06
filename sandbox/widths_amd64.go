package sandbox

import (
	"strings"

	"github.com/sandrepro/sandrepro/sandbox/internal/intercept"
)

// idSize is the width of a call's ids: i386 keeps its 16-bit calls under the plain names.
func idSize(c *intercept.Call) int {
	if c.Compat && !strings.HasSuffix(c.Name, "32") && c.Name != "fchownat" {
		return 2
	}
	return 4
}

// timeSize is the width of each half of a call's timespec.
func timeSize(c *intercept.Call) int {
	if c.Compat && !strings.HasSuffix(c.Name, "64") && c.Name != "futex_waitv" {
		return 4
	}
	return 8
}
