package blame

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/diffing"
	"github.com/sandrepro/sandrepro/report"
	"github.com/sandrepro/sandrepro/variations"
)

// behindChance returns the leak once for each cause, beyond the known ones, that is
// mixed with chance in it. Every build then differs, so halving cannot show them.
func (q *inquiry) behindChance(ctx context.Context, l leak, scores map[string]float64, known []string) ([]leak, error) {
	leaf := l.leaf()
	if q.samples[0].tally(leaf) == "" && l.diff.Kind == diffing.Text || l.shape == untold {
		return nil, nil // The first two builds differ in order alone.
	}
	if !q.tallied[leaf] && q.samples[0].tally(leaf) != "" && q.onlyShuffles(leaf) {
		q.tallied[leaf] = true
		t := q.newTrial(&l, scores)
		t.rounds = 2 // What differs in a shuffle may be a single digit.
		v, err := q.try(ctx, t, func(s *sample) string { return s.tally(leaf) })
		if err != nil || v.random {
			return nil, err
		}
		l.shape, l.fields = words, nil
		if len(v.causes) == 0 {
			return l.blamedOn([]string{report.Unknown}, ""), nil
		}
		return l.blamedOn(without(v.causes, known), report.ByRebuild), nil
	}
	if l.shape == reordered || q.tallied[leaf] {
		return nil, nil
	}
	return l.blamedOn(without(q.locator.mixedIn(&l), known), report.ByTrace), nil
}

// onlyShuffles tells whether the builds with nothing varied hold the same bytes in a leaf.
func (q *inquiry) onlyShuffles(leaf string) bool {
	plain := slices.DeleteFunc(slices.Clone(q.samples), func(s *sample) bool { return len(s.second) > 0 })
	return len(plain) > 0 && !slices.ContainsFunc(plain, func(s *sample) bool { return s.tally(leaf) != "" })
}

// mixedIn returns the variations that the trace and the source show to go into a
// leak together with chance.
func (lo *locator) mixedIn(l *leak) []string {
	return lo.mixtures.get(lo.kinds(l), func() (causes []string) {
		s := lo.newSearch(l)
		hashes, meetsChance := l.shape == words && s.hashes(), s.meetingWithChance()
		// As with a date in plain sight, the zone and the locale wait for the next check.
		for _, cause := range without(lo.in.Varied, []string{variations.Timezone, variations.Locales}) {
			// The others are mostly read to find files, and so reach any line that writes.
			isFact := slices.Contains([]string{variations.Kernel, variations.DomainHost, variations.UserGroup, variations.Time, variations.NumCPUs}, cause)
			if (hashes || isFact) && slices.ContainsFunc(s.candidates(cause), func(c candidate) bool {
				return hashes && s.isHashed(c) || isFact && meetsChance(c, cause)
			}) {
				causes = append(causes, cause)
			}
		}
		return causes
	})
}

func (s *search) isHasher(step *step) bool {
	return step.process >= 0 && isIn(s.graph.nodes[step.process].name, hashers)
}

// hashes tells whether a digest is taken on the way to the leak.
func (s *search) hashes() bool {
	const calls = `(?i)\b(?:md5|sha\d+|blake2[bs]|crc32|adler32|(?:hex)?digest|createHash)(?:_hex|_base64|\.Sum\d*)?\(`
	for line := range s.ties.strength {
		if s.patterns.matches(calls, line.text) {
			return true
		}
	}
	return slices.ContainsFunc(s.processes, s.isHasher)
}

func (s *search) isHashed(c candidate) bool {
	if c.score < sure {
		return false
	}
	if c.line != nil {
		return s.ties.strength[c.line] > 0
	}
	for step := c.step; step != nil; step = step.toward {
		if s.isHasher(step) {
			return true
		}
	}
	return false
}

// meetingWithChance returns a test of whether a reader's value goes into the
// statement through which the likeliest source of chance reaches the leak.
func (s *search) meetingWithChance() func(c candidate, cause string) bool {
	const jobs = `(?i)\s-[jPT]\s*["$\d\x60]|\b(?:jobs|threads|workers|parallel|pool)\b|executor`
	var feeders map[*line]float64
	var text string
	switch chance := s.candidates(variations.Random); {
	case len(chance) == 0 || chance[0].line == nil:
		// The build's own command may be the only script there is.
		commands := shellCommands(strings.Join(s.graph.nodes[0].Args, " "))
		text = strings.Join(slices.DeleteFunc(commands, func(command string) bool { return !s.drawsChance(command) }), ";")
	case chance[0].score >= likely:
		feeders, text = s.feedersThrough(chance[0].line)
	}
	return func(c candidate, cause string) bool {
		if c.score < likely+1 || cause == variations.NumCPUs && s.patterns.matches(jobs, text) {
			return false
		}
		if c.line != nil {
			return feeders[c.line] > 0
		}
		return feeders == nil && strings.Contains(text, s.graph.nodes[c.step.process].name) && c.step.onDataPath(s.graph)
	}
}

// feedersThrough finds the statement that is best tied to the leak among those that a
// line feeds. It returns all the lines that feed it, and its text.
func (s *search) feedersThrough(source *line) (map[*line]float64, string) {
	tied := slices.SortedFunc(maps.Keys(s.ties.strength), func(a, b *line) int {
		return cmp.Or(cmp.Compare(s.ties.strength[b], s.ties.strength[a]), cmp.Compare(a.script.path, b.script.path), a.number-b.number)
	})
	for _, sink := range tied[:min(len(tied), nearest)] {
		flow := newFlow()
		flow.raise(sink, tieAnchor)
		if s.spread(flow, s.scripts); flow.strength[source] == 0 {
			continue
		}
		if isShell := sink.script.language == variations.Shell || sink.script.language == variations.Make; isShell && len(shellCommands(sink.statement.text)) > 1 {
			break // Another of its commands may only write to the log.
		}
		return flow.strength, sink.statement.text
	}
	return nil, ""
}
