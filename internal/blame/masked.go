package blame

import (
	"slices"
	"strings"
	"time"

	"github.com/sandrepro/sandrepro/variations"
)

// grain returns the finest step of the clock that a leak can show. It is zero
// unless all its readers are runs of date, whose arguments tell.
func (lo *locator) grain(l *leak) time.Duration {
	return lo.grains.get(lo.kinds(l), func() time.Duration {
		var grains []time.Duration
		for _, c := range lo.newSearch(l).candidates(variations.Time) {
			n := &lo.graph.nodes[c.step.process]
			switch args := strings.Join(n.Args, " "); {
			case n.name != "date", lo.patterns.matches(`%[-_\d]*N|[ =I]ns\b`, args):
				return 0
			case strings.Contains(args, " +") && !lo.patterns.matches(`%[-_^#\dEO]*[sSTrcX]`, args):
				grains = append(grains, time.Minute)
			default:
				grains = append(grains, time.Second)
			}
		}
		if len(grains) == 0 {
			return 0
		}
		return slices.Min(grains)
	})
}

// reopenFractions adds an unexplained leak for digits that passed for a fraction
// of a second, though nothing that fed them reads the clock so finely.
func (lo *locator) reopenFractions(leaks []leak) []leak {
	fraction := lo.patterns.get(`(?:^(\d{10})[.,]?|:\d\d[.,])(\d+)`)
	clock := newClock(lo.in.First.Trace, time.UTC)
	for _, l := range leaks {
		if l.cause != variations.Time || l.inHeader || l.decoded != nil {
			continue
		}
		a, b := fraction.FindStringSubmatchIndex(l.text(0)), fraction.FindStringSubmatchIndex(l.text(1))
		if a == nil || b == nil || a[2] >= 0 && !clock.holdsUnix(uint64(number(l.text(0)[:a[3]]))) {
			continue
		}
		rest := leak{file: l.file, diff: l.diff}
		for side, match := range [...][]int{a, b} {
			rest.at[side] = span{l.at[side].start + match[4], l.at[side].start + match[5]}
		}
		if rest.text(0) != rest.text(1) && lo.grain(&l) > 0 {
			leaks = append(leaks, rest)
		}
	}
	return leaks
}

// digested returns the variations that were read into a digest on its way to a
// leak. Where chance goes into it too, every build differs, and only the trace
// can tell of them.
func (lo *locator) digested(l *leak) []string {
	const hashers = "cksum sum md5sum sha1sum sha224sum sha256sum sha384sum sha512sum shasum b2sum openssl"
	const hashCalls = `(?i)\b(?:md5|sha\d+|blake2[bs]|crc32|adler32|(?:hex)?digest|createHash)(?:_hex|_base64|\.Sum\d*)?\(`
	return lo.digests.get(lo.kinds(l), func() (causes []string) {
		s := lo.newSearch(l)
		isHasher := func(step *step) bool { return step.process >= 0 && isIn(lo.graph.nodes[step.process].name, hashers) }
		hashes := slices.ContainsFunc(s.processes, isHasher)
		for line := range s.ties.strength {
			hashes = hashes || lo.patterns.matches(hashCalls, line.text)
		}
		if !hashes {
			return nil
		}
		isHashed := func(c candidate) bool {
			if c.score < sure {
				return false
			}
			if c.line != nil {
				return s.ties.strength[c.line] > 0
			}
			for step := c.step; step != nil; step = step.toward {
				if isHasher(step) {
					return true
				}
			}
			return false
		}
		// As with a date in plain sight, the zone and the locale wait for the next check.
		for _, cause := range without(lo.in.Varied, []string{variations.Timezone, variations.Locales}) {
			if slices.ContainsFunc(s.candidates(cause), isHashed) {
				causes = append(causes, cause)
			}
		}
		return causes
	})
}
