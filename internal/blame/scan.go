package blame

import (
	"slices"
	"sync"

	"github.com/sandrepro/sandrepro/diffing"
	"github.com/sandrepro/sandrepro/internal/rules/clues"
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
func scan(in *Input, varied []string, files []diffing.File) (leaks []leak) {
	s := newScanner(in, varied, files)
	for i := range files {
		leaks = append(leaks, s.scanFile(&files[i])...)
	}
	return foldDebugNoise(files, s.pairNames(leaks))
}

func newScanner(in *Input, varied []string, files []diffing.File) *scanner {
	builds := pair[*Build]{&in.First, &in.Second}
	values := slices.DeleteFunc(slices.Clone(in.Canaries), func(c variations.Canary) bool { return !slices.Contains(varied, c.Variation) })
	if first, second := in.First.Tmp, in.Second.Tmp; first != second {
		values = append(values, variations.Canary{Variation: clues.Random, Field: clues.FieldTempName, First: first, Second: second})
	}
	canaries := newCanaries(values)
	return &scanner{
		builds: builds, varied: varied, canaries: canaries, clocks: clocksOf(in, varied),
		differing: differingNames(files), buildIDs: newBuildIDs(files), variables: variablesOf(in.Env, canaries.texts),
		transients: sync.OnceValue(func() pair[transients] { return newTransients(builds) }),
		listed:     sync.OnceValue(func() map[string]bool { return listedNames(&in.First) }),
		digests:    sync.OnceValue(func() map[string]string { return digestsOf(in.First.Tree, files) }),
	}
}

func (s *scanner) varies(name string) bool { return slices.Contains(s.varied, name) }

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
