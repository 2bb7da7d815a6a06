package blame

import (
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/diffing"
	"github.com/sandrepro/sandrepro/internal/blame/decode"
	"github.com/sandrepro/sandrepro/internal/rules/clues"
	"github.com/sandrepro/sandrepro/variations"
)

// reopen takes back a cause that the value only looked like.
func (t *target) reopen() {
	for _, l := range t.leaks {
		l.Guess, l.Cause, l.Evidence, l.Doubtful = l.Cause, "", "", false
	}
}

// recordAdditions looks for a second cause where a culprit may have shuffled by its hash tables too, or
// printed only the start of a value: digits that follow a time pass for its fraction.
func (d *diagnosis) recordAdditions(t *target, found []*culprit) {
	isPart := slices.ContainsFunc(found, func(c *culprit) bool {
		return c.printed != "" && c.printed != t.value && strings.HasPrefix(t.value, c.printed)
	})
	if !isPart && !slices.ContainsFunc(found, func(c *culprit) bool { return t.shuffled && c.format == "" && d.drawsSeeds(c.process) }) {
		return
	}
	rest := *t
	rest.cause, rest.snippet, rest.minor, rest.cleared = "", snippet{}, true, d.known[t.leaks[0].File.Path]
	// An order changes no other bytes, so what else changes the step's output is not this leak.
	more := slices.DeleteFunc(d.culpritsOf(&rest), func(c *culprit) bool { return !isPart && c.cause != clues.Random })
	if len(more) > 0 {
		d.record(&rest, more)
	}
}

// recordGuess takes a target whose step is not proven. Beside a proven leak of that cause it is
// mostly a copy which the search lost track of, as when a tool escapes the value.
func (d *diagnosis) recordGuess(t *target, found []*culprit) {
	for _, g := range d.groups.all {
		if !d.Thorough && g.origin.Variation == t.cause && g.culprit != nil && g.culprit.proven && g.leaks[0].InHeader == t.leaks[0].InHeader &&
			g.culprit.debug == t.debug && slices.ContainsFunc(g.leaks, func(l *decode.Leak) bool { return l.File == t.leaks[0].File }) {
			found = []*culprit{g.culprit}
			break
		}
	}
	d.record(t, found)
}

// settle finds the causes of leaks whose bytes show none.
func (d *diagnosis) settle(t *target) {
	first := t.leaks[0]
	known := d.known[first.File.Path]
	if slices.Contains(known, t.guess) && !t.shuffled && t.guess != variations.NumCPUs && t.guess != variations.Locales && !d.Thorough {
		t.cause = t.guess // a part of a value that is known to leak here
		d.recordGuess(t, nil)
		return
	}
	// Beside a known leak, offsets and sizes differ all over a binary.
	t.minor = len(known) > 0 && (first.Shape >= decode.Noise || first.Diff.Kind != diffing.Text && t.shuffled && first.Diff.Field == "")
	if t.beside = len(known) > 0; t.minor {
		t.cleared = known
	}
	// Any change at all stirs a hash table's order, so beside chance each suspect would seem guilty.
	if t.minor && !d.Thorough && slices.Contains(known, clues.Random) {
		d.groups.echo(t.leaks)
		return
	}
	found := d.culpritsOf(t)
	if len(found) == 0 && !t.minor || t.minor && d.Thorough {
		t.cleared = known
		found = append(found, d.byRebuilds(t)...)
	}
	if len(found) == 0 && t.beside && !t.unsettled {
		d.groups.echo(t.leaks)
		return
	}
	d.record(t, d.atRace(t, d.atStarter(found)))
}
