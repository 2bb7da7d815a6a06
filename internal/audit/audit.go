// Package audit looks for the leaks that both builds share, which no comparison shows:
// those in the files of an earlier build, and in what the prepare command made.
package audit

import (
	"context"
	"path"

	"github.com/sandrepro/sandrepro/internal/tree"
	"github.com/sandrepro/sandrepro/internal/workspace"
)

// Pass is a pair of builds that would pass.
type Pass struct {
	// First is the build whose trace holds its reads, and Identical lists the artifacts that both have alike.
	First     *workspace.Copy
	Identical []string
	// Afresh builds another pair, without some files of the source. It returns an artifact that
	// then differs, and whether it got that far. It is nil if no more builds are allowed.
	Afresh func(ctx context.Context, without []string) (differing string, built bool, err error)
	// Prepared is nil if there was no prepare command.
	Prepared *Prepared
	// Note is told what the audit cannot tell.
	Note func(string)
}

// Audit fails if it finds a leak that the builds share.
func (p Pass) Audit(ctx context.Context) error {
	old := p.First.OldFiles()
	var made products
	if len(old) > 0 {
		var err error
		if made, err = askProducts(ctx, p.First, old); err != nil {
			return err
		}
	}
	if err := p.auditLeftovers(ctx, old, made); err != nil || p.Prepared == nil {
		return err
	}
	return p.auditPrepared(old, made)
}

func (p Pass) notCovered(what string, paths []string) {
	if len(paths) > 0 {
		p.Note("not covered: " + what + ": " + workspace.Some(paths))
	}
}

func head(file string, size int64) string { return tree.Head(path.Dir(file), path.Base(file), size) }
