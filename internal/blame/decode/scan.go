// Package decode goes from bytes to causes. It reads each difference between two builds as
// leaks, and gives a cause to those that hold a varied value, in any common spelling, or
// that lie in a field which says what it is. leaf.go has the order in which that is tried.
//
// A leaf is the innermost file, member, section or field that holds a difference.
package decode

import (
	"path"
	"slices"
	"sync"

	"github.com/sandrepro/sandrepro/diffing"
	"github.com/sandrepro/sandrepro/internal/blame/provenance"
	"github.com/sandrepro/sandrepro/internal/rules/clues"
	"github.com/sandrepro/sandrepro/variations"
)

// Input is what is known of two builds beside their differences.
type Input struct {
	First, Second *provenance.Build
	// Varied names the variations whose sides differ between them, and Canaries holds their values.
	Varied   []string
	Canaries []variations.Canary
	// Env holds both builds' variables. Leaks show only what was varied of them.
	Env []string
}

// scanner explains differences by their values and their structure alone.
type scanner struct {
	builds   pair[*provenance.Build]
	varied   []string
	canaries *canaries
	clocks   pair[*clock]
	// variables is the text of the environment that the builds share.
	variables string

	transients func() pair[transients]
	listed     func() map[string]bool
}

// Scan returns the leaks between the first build and one that has the named
// variations on their second side. Each file has at least one.
func Scan(in *Input, varied []string, files []diffing.File) (leaks []Leak) {
	s := newScanner(in, varied)
	for i := range files {
		leaks = append(leaks, s.scanFile(&files[i])...)
	}
	return foldDebugNoise(files, s.pairNames(leaks))
}

func newScanner(in *Input, varied []string) *scanner {
	builds := pair[*provenance.Build]{in.First, in.Second}
	values := slices.DeleteFunc(slices.Clone(in.Canaries), func(c variations.Canary) bool { return !slices.Contains(varied, c.Variation) })
	if first, second := in.First.Tmp, in.Second.Tmp; first != second {
		values = append(values, variations.Canary{Variation: clues.Random, Field: clues.FieldTempName, First: first, Second: second})
	}
	canaries := newCanaries(values)
	return &scanner{
		builds: builds, varied: varied, canaries: canaries, clocks: clocksOf(in, varied), variables: variablesOf(in.Env, canaries.texts),
		transients: sync.OnceValue(func() pair[transients] { return newTransients(builds) }),
		listed:     sync.OnceValue(func() map[string]bool { return listedNames(in.First) }),
	}
}

func (s *scanner) varies(name string) bool { return slices.Contains(s.varied, name) }

// scanFile returns at least one leak.
func (s *scanner) scanFile(file *diffing.File) (leaks []Leak) {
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
		if n := len(d.DigestOf); n > 0 {
			echo := wholeLeak(file, d)
			echo.Follows = path.Base(d.DigestOf[n-1])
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
	if len(leaks) == 0 {
		l := wholeLeak(file, &diffing.Difference{Kind: diffing.Metadata})
		l.Shape = Untold
		leaks = append(leaks, l)
	}
	return leaks
}
