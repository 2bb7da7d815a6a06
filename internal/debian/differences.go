package debian

import (
	"context"
	"fmt"
	"strings"

	"github.com/sandrepro/sandrepro/diffing"
	"github.com/sandrepro/sandrepro/report"
)

// showDifferences adds the deep diff of a rebuilt file, if the published one is at hand.
func (v *verification) showDifferences(ctx context.Context, name, rebuilt string) error {
	published, atHand := v.published[name]
	if !atHand {
		v.note("put the published %s beside the .buildinfo to see what differs", name)
		return nil
	}
	result, err := diffing.Compare(ctx, published, rebuilt, diffing.Options{TempDir: v.scratch})
	if err != nil {
		return err
	}
	for _, file := range result.Files {
		v.result.DifferenceCount += file.Omitted
		for _, difference := range file.Differences {
			if !difference.Follows {
				v.result.Differences = append(v.result.Differences, describe(name, difference))
				v.result.DifferenceCount++
			}
		}
	}
	return nil
}

// describe puts a difference between the published and the rebuilt file in the report's terms.
func describe(name string, d diffing.Difference) report.Difference {
	// The excerpts begin equally far ahead of the change, so that they line up.
	const lead, length = 40, 160
	excerpt := func(side diffing.Side) string {
		start := min(max(side.Start-lead, 0), len(side.Data))
		return string(side.Data[start:min(start+length, len(side.Data))])
	}
	place := report.Place{Artifact: name, Inside: d.Inside, Field: string(d.Field), Line: d.First.Line, First: excerpt(d.First), Second: excerpt(d.Second)}
	place.Secrets = append(report.SecretsAround(d.First.Data, d.First.Start, place.First), report.SecretsAround(d.Second.Data, d.Second.Start, place.Second)...)
	if d.Kind == diffing.Binary {
		place.Offset = &d.First.Offset
	}
	var remarks []string
	if d.Kind == diffing.OnlyFirst {
		remarks = append(remarks, "only in the published file")
	}
	if d.Kind == diffing.OnlySecond {
		remarks = append(remarks, "only in the rebuilt file")
	}
	if d.Reordered {
		remarks = append(remarks, "the same in another order")
	}
	if d.Count > 1 {
		remarks = append(remarks, fmt.Sprintf("one of %d like it", d.Count))
	}
	if d.Note != "" {
		remarks = append(remarks, d.Note)
	}
	return report.Difference{Place: place, Summary: strings.Join(remarks, "; ")}
}
