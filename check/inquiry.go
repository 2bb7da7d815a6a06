package check

import (
	"context"
	"errors"
	"sync"

	"github.com/sandrepro/sandrepro/internal/build"
	"github.com/sandrepro/sandrepro/internal/workspace"
)

// inquiry is the search for the old files that a build left alone. It runs make again,
// which takes long enough to be worth starting before a pass is certain.
type inquiry struct {
	of     *build.Build
	result func() (workspace.Generated, error)
	cancel context.CancelFunc
}

func (q *inquiry) start(ctx context.Context, b *build.Build) {
	if q.of == b {
		return
	}
	q.drop()
	// A makefile may wait for ever, as for a lock that it cannot take in a read-only tree.
	limited, cancel := context.WithTimeout(ctx, hangFactor*b.Took()+hangMargin)
	result := sync.OnceValues(func() (workspace.Generated, error) {
		defer cancel()
		found, err := b.Copy.Generated(limited)
		return found, errors.Join(err, ctx.Err())
	})
	go func() { _, _ = result() }() // whoever needs it asks again
	*q = inquiry{b, result, cancel}
}

func (q *inquiry) answer(ctx context.Context, b *build.Build) (workspace.Generated, error) {
	q.start(ctx, b)
	return q.result()
}

// drop leaves the build's folders to others again.
func (q *inquiry) drop() {
	if q.of != nil {
		q.cancel()
		_, _ = q.result()
		*q = inquiry{}
	}
}
