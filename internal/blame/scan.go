package blame

import (
	"path"
	"slices"
	"sync"
	"time"

	"github.com/sandrepro/sandrepro/diffing"
	"github.com/sandrepro/sandrepro/report"
	"github.com/sandrepro/sandrepro/variations"
)

// scanner explains differences by their values and their structure alone.
type scanner struct {
	builds   pair[*Build]
	varied   []string
	canaries *canaries
	clocks   pair[*clock]
	// differing holds the base names of the files and members that differ.
	differing map[string]bool
	buildIDs  buildIDs
	// variables is the text of the environment that the builds share.
	variables string

	transients func() pair[transients]
	listed     func() map[string]bool
	digests    func() map[string]string
}

// scan returns the leaks between the first build and one that has the named
// variations on their second side. Those that it cannot explain have no cause.
func scan(in *Input, varied []string, files []diffing.File) []leak {
	s := &scanner{builds: pair[*Build]{&in.First, &in.Second}, varied: varied, differing: map[string]bool{}}
	all := slices.DeleteFunc(slices.Clone(in.Canaries), func(c Canary) bool { return !s.varies(c.Variation) })
	if first, second := in.First.Tmp, in.Second.Tmp; first != second {
		all = append(all, Canary{Variation: variations.Random, Field: variations.FieldTempName, First: first, Second: second})
	}
	s.canaries, s.buildIDs = newCanaries(all), newBuildIDs(files)
	s.variables = variablesOf(in.Env, s.canaries.texts)
	zones, second := zonesOf(in.Canaries), in.Second.Trace
	if !s.varies(variations.Timezone) {
		zones[1] = zones[0]
	}
	if !s.varies(variations.Time) && slices.Contains(in.Varied, variations.Time) {
		second = in.First.Trace
	}
	s.clocks = pair[*clock]{newClock(in.First.Trace, zones[0]), newClock(second, zones[1])}
	s.transients = sync.OnceValue(func() pair[transients] { return newTransients(s.builds) })
	s.listed = sync.OnceValue(func() map[string]bool { return listedNames(&in.First) })
	s.digests = sync.OnceValue(func() map[string]string { return digestsOf(in.First.Tree, files) })
	for i := range files {
		for j := range files[i].Differences {
			if d := &files[i].Differences[j]; d.Kind != diffing.Metadata || d.Format == diffing.ELF || d.Field == diffing.FieldHeaderTime || d.Field == diffing.FieldMtime {
				for _, name := range (&leak{file: &files[i], diff: d}).names() {
					s.differing[name] = true
				}
			}
		}
	}
	var leaks []leak
	for i := range files {
		leaks = append(leaks, s.scanFile(&files[i])...)
	}
	return foldDebugNoise(files, s.pairNames(leaks))
}

func (s *scanner) varies(name string) bool { return slices.Contains(s.varied, name) }

// zonesOf returns the builds' time zones, which are the caller's unless varied.
func zonesOf(canaries []Canary) pair[*time.Location] {
	zones := pair[*time.Location]{time.Local, time.Local}
	for _, canary := range canaries {
		for side, value := range [...]string{canary.First, canary.Second} {
			if t, err := time.Parse("-0700", value); err == nil && canary.Variation == variations.Timezone {
				_, offset := t.Zone()
				zones[side] = time.FixedZone("", offset)
			}
		}
	}
	return zones
}

// scanFile returns at least one leak.
func (s *scanner) scanFile(file *diffing.File) (leaks []leak) {
	var leaf []*diffing.Difference
	flush := func() {
		var hunks []*hunk
		for _, d := range stitch(pairLines(reunite(leaf))) {
			hunks = append(hunks, newHunk(file, d, s.canaries))
		}
		leaks, leaf = append(leaks, s.scanLeaf(hunks)...), nil
	}
	for i := range file.Differences {
		d := &file.Differences[i]
		if d.Follows {
			continue
		}
		if len(leaf) > 0 && leafOf(file, d) != leafOf(file, leaf[0]) {
			flush()
		}
		echo := wholeLeak(file, d)
		if echo.follows = s.buildIDs.follows(&echo); echo.follows != "" {
			leaks = append(leaks, echo)
		} else if l, ok := s.byStructure(file, d); ok {
			leaks = append(leaks, l)
		} else if d.Kind == diffing.OnlyFirst || d.Kind == diffing.OnlySecond || slices.Equal(d.First.Data, d.Second.Data) {
			leaks = append(leaks, wholeLeak(file, d))
		} else {
			leaf = append(leaf, d)
		}
	}
	flush()
	if len(leaks) == 0 || file.Omitted > 0 {
		l := wholeLeak(file, &diffing.Difference{Kind: diffing.Metadata})
		l.shape = untold
		leaks = append(leaks, l)
	}
	return leaks
}

// explainValues tries each kind of value on each change, the surest first.
func (s *scanner) explainValues(changes []*change) {
	s.canaries.explainStrays(changes)
	explainers := [...]func(*change){
		s.canaries.explainParts, s.explainZone, s.explainDates, s.explainIntegerTimes,
		s.explainAddresses, s.canaries.explainNumbers, s.explainTransients,
	}
	for _, c := range changes {
		for _, explain := range explainers {
			if c.explained() {
				break
			}
			explain(c)
		}
	}
}

// scanLeaf explains the differences within one file, member or section.
func (s *scanner) scanLeaf(hunks []*hunk) (leaks []leak) {
	var changes, shuffled []*change
	var edited []*hunk
	for _, h := range hunks {
		if isShuffle(h.diff) {
			shuffled = append(shuffled, h.changes...)
		} else {
			edited, changes = append(edited, h), append(changes, h.changes...)
		}
	}
	// What has only moved is no value, whatever it looks like.
	if _, others := splitMoved(changes, nil); len(others) > 0 {
		s.explainValues(changes)
		for _, h := range edited {
			s.explainEncoded(h)
		}
		for _, c := range changes {
			if !c.explained() {
				s.explainDigests(c)
			}
		}
	}
	for _, h := range edited {
		leaks = append(leaks, h.leaks...)
	}
	grown := growths(leaks)
	changes = slices.DeleteFunc(changes, func(c *change) bool { return c.explained() || c.isLength(grown) })
	moved, others := splitMoved(changes, s.canaries.wordsOf(leaks))
	if isDump(leaks) {
		var inherited []*change
		inherited, others = s.splitInherited(others)
		moved = append(moved, inherited...)
	}
	for _, c := range others {
		l := c.remainder()
		l.guess, l.goodGuess = s.hunch(&l)
		leaks = append(leaks, l)
	}
	return markDump(append(leaks, s.explainMoved(append(shuffled, moved...), leaks)...))
}

// explainMoved returns the leaks for what changed places in a leaf, given its others.
func (s *scanner) explainMoved(moved []*change, others []leak) (leaks []leak) {
	if len(moved) == 0 {
		return nil
	}
	cause := ""
	switch {
	case isDump(others):
		cause = variations.Environment
	case s.varies(variations.FileOrdering) && reversesListing(moved, s.listed()):
		cause = variations.FileOrdering
	}
	for _, c := range moved {
		l := c.remainder()
		l.shape, l.fields = reordered, []string{variations.FieldOrder}
		if cause != "" {
			l.cause, l.evidence = cause, report.ByStructure
			return []leak{l}
		}
		leaks = append(leaks, l)
	}
	return leaks
}

// pairNames explains files and members that one build alone has, where the other
// has as many whose names differ from them by a value.
func (s *scanner) pairNames(leaks []leak) []leak {
	lone := map[string]pair[[]int]{}
	for i, l := range leaks {
		side := slices.Index([]diffing.Kind{diffing.OnlyFirst, diffing.OnlySecond}, l.diff.Kind)
		if side < 0 {
			continue
		}
		key := ""
		if len(l.diff.Inside) > 0 {
			key = memberOf(&l)
		}
		indexes := lone[key]
		indexes[side] = append(indexes[side], i)
		lone[key] = indexes
	}
	for _, indexes := range lone {
		if len(indexes[0]) != len(indexes[1]) {
			continue
		}
		for i := range indexes[0] {
			// The two were never compared, so what they hold may have causes of its own.
			contents := leaks[indexes[0][i]]
			contents.shape = untold
			if s.explainNames(&leaks[indexes[0][i]], &leaks[indexes[1][i]]) {
				leaks = append(leaks, contents)
			}
		}
	}
	return leaks
}

func (s *scanner) explainNames(first, second *leak) bool {
	name := func(l *leak) diffing.Side {
		return diffing.Side{Data: []byte(path.Join(append([]string{l.file.Path}, l.diff.Inside...)...))}
	}
	d := &diffing.Difference{Inside: first.diff.Inside, Kind: diffing.Metadata, Field: diffing.FieldName, First: name(first), Second: name(second)}
	found := s.scanLeaf([]*hunk{newHunk(first.file, d, s.canaries)})
	if len(found) == 0 || slices.ContainsFunc(found, func(l leak) bool {
		return l.cause != found[0].cause || l.cause == "" && l.follows == ""
	}) {
		return false
	}
	other := second.file
	*first, *second = found[0], found[0]
	second.file = other
	return true
}
