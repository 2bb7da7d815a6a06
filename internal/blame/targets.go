package blame

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	"github.com/sandrepro/sandrepro/diffing"
	"github.com/sandrepro/sandrepro/internal/blame/decode"
	"github.com/sandrepro/sandrepro/internal/blame/provenance"
	"github.com/sandrepro/sandrepro/variations"
)

// target is leaks that look alike and lie in one file, so that one search serves them all.
type target struct {
	leaks []*decode.Leak
	// start is the innermost member that was once a file, or else the artifact. It is nil
	// if the first build did not write that.
	start *provenance.Content
	lead
	// unsettled is set if rebuilds could not show that it follows from what is known.
	unsettled bool
}

// targets groups leaks.
func (d *diagnosis) targets(leaks []*decode.Leak) (targets []*target) {
	// Past this many values in a file, the rest go with the last.
	const mostValues = 8
	type file struct {
		artifact, kind string
		start          *provenance.Content
	}
	byFile := map[file][]*target{}
	for _, l := range leaks {
		t := &target{start: d.startOf(l), lead: leadOf(l)}
		key := file{l.File.Path, fmt.Sprint(l.Cause, t.format, t.debug, l.Shape, l.Doubtful, l.Guess), t.start}
		alike := byFile[key]
		at := slices.IndexFunc(alike, func(other *target) bool { return t.doubtful || t.debug || other.snippet == t.snippet })
		if at < 0 && len(alike) < mostValues {
			at, alike, targets = len(alike), append(alike, t), append(targets, t)
			byFile[key] = alike
		} else if at < 0 {
			at = len(alike) - 1
		}
		alike[at].leaks = append(alike[at].leaks, l)
	}
	for _, t := range targets {
		t.texts, t.spots = textsOf(t.leaks)
	}
	// A value is quick to follow.
	slices.SortStableFunc(targets, func(a, b *target) int {
		return cmp.Or(min(len(b.value), 1)-min(len(a.value), 1), d.weight(a)-d.weight(b))
	})
	return targets
}

// textsOf returns the texts of leaks with no known cause, if they are not too many: alone if all can be
// searched for, and else with what comes before them in a text.
func textsOf(leaks []*decode.Leak) (texts, spots []string) {
	const most, reach = 64, 12
	if len(leaks) > most || leaks[0].Cause != "" {
		return nil, nil
	}
	for _, l := range leaks {
		if first, _ := l.Values(); first != "" {
			texts = append(texts, first)
		}
		if before, _ := l.Around(); l.Shape == decode.Words && l.Diff.Kind == diffing.Text && l.Text(0) != "" {
			spots = append(spots, before[max(len(before)-reach, 0):]+l.Text(0))
		}
	}
	switch len(leaks) {
	case len(texts):
		return texts, nil
	case len(spots):
		return nil, spots
	}
	return nil, nil
}

// weight puts the targets first whose writers are quick to replay.
func (d *diagnosis) weight(t *target) int {
	if t.start == nil || d.isCheap(d.Took(t.start.Writers[len(t.start.Writers)-1])) {
		return 0
	}
	return int(d.Took(t.start.Writers[len(t.start.Writers)-1]).Milliseconds())
}

func leadOf(l *decode.Leak) lead {
	ld := lead{cause: l.Cause, guess: l.Guess, debug: l.InDebugInfo(), shuffled: l.Shape == decode.Reordered, doubtful: l.Doubtful && l.Cause != "", noise: l.Shape == decode.Noise,
		sure: true}
	if l.InHeader && l.Cause != "" {
		ld.format = l.Diff.Format
	}
	if first, second := l.Values(); first != "" && l.Cause != "" {
		ld.value, ld.other = first, second
		ld.before, ld.after = l.Around()
	}
	return ld
}

func (d *diagnosis) startOf(l *decode.Leak) *provenance.Content {
	inside := l.Diff.Inside
	// A member's name and header are the work of what packed it.
	if isOwn := l.Diff.Field == diffing.FieldHeaderTime || l.Diff.Format == diffing.Pyc; len(inside) > 0 && l.Diff.Kind != diffing.Text && l.Diff.Kind != diffing.Binary && !isOwn {
		inside = inside[:len(inside)-1]
	}
	artifact := d.At(d.Seen(l.File.Path))
	for _, member := range slices.Backward(inside) {
		named := slices.DeleteFunc(slices.Clone(d.Named(member)), func(c *provenance.Content) bool {
			return c == artifact || artifact != nil && c.Opened > d.Last(artifact.Writers[0]).End || d.Compare(c) == provenance.Alike || path.Base(member) != path.Base(c.Final())
		})
		// A tool that unpacks and packs again leaves a temporary copy, which says less than the original.
		if kept := slices.IndexFunc(named, d.Kept); len(named) > 0 {
			return named[max(kept, 0)]
		}
	}
	return artifact
}

// culpritsOf searches back from a target. The culprits' ways end at the artifact.
func (d *diagnosis) culpritsOf(t *target) (found []*culprit) {
	seen := d.Seen(t.leaks[0].File.Path)
	switch {
	case t.start != nil && t.cause == variations.Timezone && d.dater(t.leaks[0]) >= 0:
		dater := d.dater(t.leaks[0])
		found = []*culprit{{lead: t.lead, step: step{process: dater}, proven: true, way: []hop{{process: dater}, {content: t.start}}}}
	case t.start != nil && t.format != "":
		found = d.packer(t.start, t.lead)
	case t.start != nil:
		found = d.follow(t.start, t.lead, nil)
	case d.WouldWrite(seen) >= 0:
		goal := &provenance.Content{Path: seen, Writers: []int{d.WouldWrite(seen)}}
		found = d.follow(goal, t.lead, nil)
	}
	if artifact := d.At(seen); artifact != nil && artifact != t.start {
		found = through(found, d.packing(t.start, artifact)...)
	}
	return found
}

// dater returns the process that set a member's time by hand, or -1. Only a zip holds local times, so
// in any other archive it is that process which looked at the zone.
func (d *diagnosis) dater(l *decode.Leak) int {
	if n := len(l.Diff.Inside); n > 0 && l.InHeader && l.Diff.Format != diffing.Zip {
		for _, c := range d.Named(l.Diff.Inside[n-1]) {
			if last := c.Writers[len(c.Writers)-1]; d.Nodes[last].Name == "touch" {
				return last
			}
		}
	}
	return -1
}

// packing returns the way from a member's file to the artifact that holds it.
func (d *diagnosis) packing(member, artifact *provenance.Content) []hop {
	const furthest = 5000
	ways, queue := map[*provenance.Content][]hop{artifact: nil}, []*provenance.Content{artifact}
	for ; len(queue) > 0 && len(ways) < furthest; queue = queue[1:] {
		c := queue[0]
		for _, writer := range d.writersOf(c) {
			way := append([]hop{{process: writer}, {content: c}}, ways[c]...)
			for _, input := range d.Nodes[writer].Inputs {
				if input.Content == member {
					return way
				} else if _, seen := ways[input.Content]; !seen {
					ways[input.Content], queue = way, append(queue, input.Content)
				}
			}
		}
	}
	return []hop{{content: artifact}}
}

// packer finds the process that wrote a container's headers, behind those that only copied or
// compressed it. What the headers hold is proof enough.
func (s *search) packer(c *provenance.Content, ld lead) []*culprit {
	writer := s.writersOf(c)[0]
	n := &s.Nodes[writer]
	if s.isInert(writer) && !compresses(n.Name, ld.format) {
		for _, input := range slices.Backward(s.differingInputs(writer)) {
			if input.Opened < c.Opened || input.IsPipe() && input.Writers[0] != writer {
				return through(s.packer(input.Content, ld), hop{process: writer}, hop{content: c})
			}
		}
		if s.isFed(writer) {
			writer = n.Caller
		}
	}
	return []*culprit{{lead: ld, step: step{writer, c}, proven: true, way: []hop{{process: writer}, {content: c}}}}
}
