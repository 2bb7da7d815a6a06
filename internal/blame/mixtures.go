package blame

import (
	"slices"

	"github.com/sandrepro/sandrepro/variations"
)

// mixedIn returns the variations that the trace and the source show to go into a
// leak together with chance.
func (lo *locator) mixedIn(l *leak) []string {
	return lo.mixtures.get(lo.kinds(l), func() (causes []string) {
		s := lo.newSearch(l)
		hashes, chance := l.shape == words && s.hashes(), s.newMeeting()
		// As with a date in plain sight, the zone and the locale wait for the next check.
		for _, cause := range without(lo.in.Varied, []string{variations.Timezone, variations.Locales}) {
			// The others are mostly read to find files, and so reach any line that writes.
			isFact := slices.Contains([]string{variations.Kernel, variations.DomainHost, variations.UserGroup, variations.Time, variations.NumCPUs}, cause)
			if (hashes || isFact) && slices.ContainsFunc(s.candidates(cause), func(c candidate) bool {
				return hashes && s.isHashed(c) || isFact && chance.takes(c, cause)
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
