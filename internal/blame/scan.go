package blame

import (
	"slices"
	"sync"
	"time"

	"github.com/sandrepro/sandrepro/diffing"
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
