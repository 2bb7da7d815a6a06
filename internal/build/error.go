package build

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/internal/guard"
	"github.com/sandrepro/sandrepro/report"
	"github.com/sandrepro/sandrepro/sandbox"
)

// Explained returns err in the form that a report holds, with a kind.
func Explained(ctx context.Context, err error) *report.Error {
	if ctx.Err() != nil {
		return &report.Error{Kind: report.ErrorInterrupted, Cause: "the check was interrupted"}
	}
	return explain(err, report.ErrorSetup)
}

// Classed gives an error that kind, unless it shows another. It leaves nil as it is.
func Classed(err error, kind report.ErrorKind) error {
	if err == nil {
		return nil
	}
	return explain(err, kind)
}

func explain(err error, kind report.ErrorKind) *report.Error {
	if explained, ok := errors.AsType[*report.Error](err); ok {
		explained.Kind = cmp.Or(explained.Kind, kind)
		return explained
	}
	// Below its first line, an error has details, and sentences that say what to do.
	lines := strings.Split(err.Error(), "\n")
	explained := &report.Error{Kind: cmp.Or(kindOf(err), kind), Cause: lines[0]}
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

func kindOf(err error) report.ErrorKind {
	if _, ok := errors.AsType[*guard.PanicError](err); ok {
		return report.ErrorInternal
	}
	if start, ok := errors.AsType[*sandbox.StartError](err); ok && start.Path == "" {
		return report.ErrorDependencies
	} else if ok {
		return report.ErrorBuild
	}
	for _, shortage := range []error{unix.ENOSPC, unix.EDQUOT, unix.ENOMEM, unix.EMFILE, unix.ENFILE, unix.EAGAIN, unix.EIO} {
		if errors.Is(err, shortage) {
			return report.ErrorMachine
		}
	}
	return ""
}

const freeSpace = "Free some disk space, or set TMPDIR to a folder with room for two builds."
