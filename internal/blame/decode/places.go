package decode

import (
	"strings"

	"github.com/sandrepro/sandrepro/diffing"
	"github.com/sandrepro/sandrepro/report"
)

// Place describes the stretch for a report.
func (l *Leak) Place() report.Place {
	place := report.Place{
		Artifact: l.File.Path, Inside: l.Diff.Inside, Field: string(l.Diff.Field),
		First: l.plain().excerpt(0), Second: l.plain().excerpt(1),
	}
	switch first := l.Diff.First; l.Diff.Kind {
	case diffing.Text:
		if first.Line > 0 {
			place.Line = first.Line + strings.Count(string(first.Data[:l.at[0].start]), "\n")
		}
	case diffing.Binary:
		place.Offset = new(int64(l.offsets().start))
	case diffing.OnlyFirst:
		place.First, place.Second = "present", "absent"
		if l.Shape == Untold {
			place.First, place.Second = "its contents", "other contents, under another name"
		}
	case diffing.OnlySecond:
		place.First, place.Second = "absent", "present"
	case diffing.Metadata:
	}
	if l.amidVariables() {
		place.First, place.Second = l.discreetly()
	}
	place.FirstValue, place.SecondValue = l.plain().valueIn(place.First, 0), l.plain().valueIn(place.Second, 1)
	place.MadeUp = l.Evidence == report.ByValue && l.Cause != report.Random
	for side, excerpt := range [...]string{place.First, place.Second} {
		place.Secrets = append(place.Secrets, report.SecretsAround(sideOf(l.plain().Diff, side).Data, l.plain().at[side].start, excerpt)...)
	}
	return place
}

// valueIn returns the stretch itself, if the excerpt holds it and something more.
func (l *Leak) valueIn(excerpt string, side int) string {
	if value := l.Text(side); len(value) < len(excerpt) && strings.Contains(excerpt, value) {
		return value
	}
	return ""
}

func (l *Leak) excerpt(side int) string {
	const reach, longest = 24, 160
	data := sideOf(l.Diff, side).Data
	at := lineAround(data, l.at[side], reach)
	// Half a word at either end would read as one more difference.
	splits := func(i int) bool { return i > 0 && i < len(data) && data[i-1] > ' ' && data[i] > ' ' }
	for limit := at.start - reach; at.start > limit && splits(at.start); {
		at.start--
	}
	for limit := at.end + reach; at.end < limit && splits(at.end); {
		at.end++
	}
	return string(data[at.start:min(at.end, at.start+longest)])
}
