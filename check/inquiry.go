package check

import (
	"context"
	"errors"
	"sync"

	"github.com/sandrepro/sandrepro/internal/workspace"
)

// inquiry is the search for the old files that a build left alone. It runs make again,
// which takes long enough to be worth starting before a pass is certain.
type inquiry struct {
	answer func() (workspace.Generated, error)
	cancel context.CancelFunc
}

// inquire starts a build's inquiry, unless that is under way.
func (j *job) inquire(ctx context.Context, b *Build) *inquiry {
	if b.inquiry != nil {
		return b.inquiry
	}
	// A makefile may wait for ever, as for a lock that it cannot take in a read-only tree.
	limited, cancel := context.WithTimeout(ctx, hangFactor*b.took()+hangMargin)
	answer := sync.OnceValues(func() (workspace.Generated, error) {
		defer cancel()
		found, err := b.copy.Generated(limited)
		return found, errors.Join(err, ctx.Err())
	})
	go func() { _, _ = answer() }() // whoever needs it asks again
	b.inquiry = &inquiry{answer, cancel}
	return b.inquiry
}

// dropInquiry leaves a build's folders to others again.
func (b *Build) dropInquiry() {
	if b != nil && b.inquiry != nil {
		b.inquiry.cancel()
		_, _ = b.inquiry.answer()
		b.inquiry = nil
	}
}
