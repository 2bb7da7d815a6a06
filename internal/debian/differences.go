package debian

import (
	"context"
	"path"
	"strings"

	"github.com/sandrepro/sandrepro/diffing"
	"github.com/sandrepro/sandrepro/internal/verify"
)

// showDifferences adds the deep diff of a rebuilt file, if the published one is at hand.
func (v *verification) showDifferences(ctx context.Context, name, rebuilt string) ([]diffing.Difference, error) {
	published, atHand := v.published[name]
	if !atHand {
		v.note("put the published %s beside the .buildinfo to see what differs", name)
		return nil, nil
	}
	diff, err := verify.Compare(ctx, published, rebuilt, v.scratch)
	diff.AddTo(&v.result, name, memberOf)
	return diff.Differences, err
}

// memberOf names the packed file that holds a difference, or else the part of the package.
func memberOf(d diffing.Difference) string {
	switch {
	case len(d.Inside) == 0:
		return ""
	case len(d.Inside) == 1:
		return d.Inside[0]
	case strings.HasPrefix(d.Inside[0], "control."):
		return path.Join("DEBIAN", d.Inside[1])
	}
	return path.Clean(d.Inside[1])
}
