package build

import (
	"context"
	"errors"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/report"
)

// Explained returns err in the form that a report holds.
func Explained(ctx context.Context, err error) *report.Error {
	if ctx.Err() != nil {
		return &report.Error{Cause: "the check was interrupted"}
	}
	if explained, ok := errors.AsType[*report.Error](err); ok {
		return explained
	}
	// Below its first line, an error has details, and sentences that say what to do.
	lines := strings.Split(err.Error(), "\n")
	explained := &report.Error{Cause: lines[0]}
	for _, line := range lines[1:] {
		if first, _ := utf8.DecodeRuneInString(line); unicode.IsUpper(first) {
			explained.Next = strings.TrimSpace(explained.Next + " " + strings.TrimSuffix(line, ".") + ".")
		} else {
			explained.Details = append(explained.Details, strings.TrimSpace(line))
		}
	}
	if explained.Next == "" && (errors.Is(err, unix.ENOSPC) || errors.Is(err, unix.EDQUOT)) {
		explained.Next = freeSpace
	}
	return explained
}

const freeSpace = "Free some disk space, or set TMPDIR to a folder with room for two builds."
