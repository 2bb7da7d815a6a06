package blame

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"github.com/sandrepro/sandrepro/diffing"
	"github.com/sandrepro/sandrepro/internal/blame/provenance"
	"github.com/sandrepro/sandrepro/internal/toolchain"
	"github.com/sandrepro/sandrepro/report"
)

// search goes back from a file, through the steps that made it, to those that are guilty.
type search struct {
	*Input
	*provenance.Pair
	experiments
	// ctx ends the replays, and err is the first fault that ends the search.
	ctx context.Context
	err error

	followed map[followKey][]*culprit
	// explained holds the culprits of the leaks that each content is known to carry.
	explained map[*provenance.Content][]*culprit
	// repeats holds the earlier answers that one stands for.
	repeats map[*provenance.Content][]*provenance.Content
	// active holds the processes that are being examined, each of which answers for all in it.
	active map[int]bool
	// excused holds, for a script, what the children printed that are guilty by themselves.
	excused map[step][]*provenance.Content
	// samples holds what was found for the first few steps of each kind.
	samples map[string][][]*culprit
	inputs  map[int][]provenance.Input
	// readers holds, by program, the causes that it is known to read.
	readers map[string][]string
}

func newSearch(ctx context.Context, in *Input) *search {
	pair := provenance.NewPair(in.First, in.Second)
	return &search{
		Input: in, Pair: pair, ctx: ctx, experiments: newExperiments(in.Lab.Bench(pair.Graph)),
		followed: map[followKey][]*culprit{}, active: map[int]bool{}, repeats: map[*provenance.Content][]*provenance.Content{},
		explained: map[*provenance.Content][]*culprit{}, excused: map[step][]*provenance.Content{},
		samples: map[string][][]*culprit{}, inputs: map[int][]provenance.Input{},
	}
}

// lead is what is known of the leak that a search follows.
type lead struct {
	// cause is empty while it is unknown. guess is then tried first, and cleared not at all.
	cause, guess string
	cleared      []string
	// snippet is the leak as text, if it can be searched for, and other the second build's value.
	snippet
	other string
	// format is the container in whose headers it lies.
	format diffing.Format
	// debug marks a path in debug information, and shuffled the same things in another order.
	debug, shuffled bool
	// sure tells that it is known to have come this way. blind makes the search go on to the
	// callers, though nothing points to them.
	sure, blind bool
	// confirmed tells that replays or rebuilds have shown the cause.
	confirmed bool
	// texts holds the leaks as text while the cause is unknown. noise marks those that have none.
	// spots holds each with the text before it, by which a short one is told from its like.
	texts, spots []string
	noise        bool
	// beside marks one in an artifact that has a known leak too.
	beside bool
	// doubtful marks a value that may be a coincidence.
	doubtful bool
	// minor marks one that most likely follows from another, and is not worth a slow replay.
	minor bool
}

func (ld lead) unsure() lead { ld.sure, ld.blind = false, false; return ld }

// step is a process, with all that it started, and the output of theirs that matters.
type step struct {
	process int
	goal    *provenance.Content
}

// culprit is a step in which a leak was born.
type culprit struct {
	lead
	step
	// proven tells that the cause changed its output, or that it alone can have written the value.
	proven bool
	// evidence is set if that is not a replay.
	evidence report.Evidence
	// judged is the step that showed it, which is its own or a caller's, and trials the two
	// replays of that. outputs holds what they gave.
	judged  step
	trials  [2]trial
	outputs [2][]byte
	// printed is its own output, if that is short.
	printed string
	// way leads from its process towards the artifact.
	way []hop
}

func (c *culprit) isProven() bool { return c.proven }

func causesIn(culprits []*culprit) (causes []string) {
	for _, c := range culprits {
		causes = append(causes, c.cause)
	}
	return causes
}

// hop is a content on a leak's way, or else a process.
type hop struct {
	process int
	content *provenance.Content
}

// through returns copies of culprits whose ways go on.
func through(culprits []*culprit, hops ...hop) (longer []*culprit) {
	for _, c := range culprits {
		further := *c
		further.way = slices.Concat(c.way, hops)
		longer = append(longer, &further)
	}
	return longer
}

// merge adds the culprits that are new.
func merge(found []*culprit, more ...*culprit) []*culprit {
	for _, c := range more {
		if at := slices.IndexFunc(found, func(old *culprit) bool { return old.process == c.process && old.cause == c.cause }); at < 0 {
			found = append(found, c)
		} else if c.proven && !found[at].proven {
			found[at] = c
		}
	}
	return found
}

// trail lists the contents that the search has come through, the latest first.
type trail struct {
	content *provenance.Content
	next    *trail
}

type followKey struct {
	content *provenance.Content
	lead    string
}

// follow returns the culprits behind a content.
func (s *search) follow(c *provenance.Content, ld lead, behind *trail) (found []*culprit) {
	ld.blind = false
	key := followKey{c, fmt.Sprint(ld.cause, ld.cleared, ld.snippet, ld.texts, ld.spots, ld.noise, ld.debug, ld.sure, ld.minor, ld.doubtful)}
	if found, ok := s.followed[key]; ok || s.stopped() {
		return found
	}
	if known := s.knownIn(c, ld); len(known) > 0 {
		return known
	}
	s.followed[key] = nil
	behind, writers := &trail{c, behind}, s.writersOf(c)
	each := ld
	if len(writers) > 1 {
		each = ld.unsure()
	}
	var guilty []int
	for _, writer := range writers {
		each, worthwhile := s.leadFor(step{writer, c}, each, writers, guilty, found)
		if !worthwhile {
			continue
		}
		if more := s.examine(step{writer, c}, each, behind); len(more) > 0 {
			found, guilty = merge(found, more...), append(guilty, writer)
		}
	}
	if len(found) == 0 && ld.sure && len(writers) > 1 {
		found = s.examine(step{s.likeliest(writers, c), c}, ld, behind)
	}
	s.followed[key] = through(found, hop{content: c})
	if ld.sure && !ld.doubtful {
		s.explained[c] = merge(s.explained[c], s.followed[key]...)
	}
	return s.followed[key]
}

// leadFor prepares the search in one of a content's writers, given those that are guilty so far. A shell
// opens the file for each command that it redirects, and mostly adds nothing.
func (s *search) leadFor(st step, ld lead, writers, guilty []int, found []*culprit) (_ lead, worthwhile bool) {
	if len(found) == 0 || !slices.ContainsFunc(writers, func(id int) bool { return s.Nodes[id].Caller == st.process }) {
		return ld, true
	}
	if !s.isCheap(s.planOf(st).cost) || ld.cause != "" && s.printedAll(st.goal, writers, st.process) {
		return ld, false
	}
	ld.minor = true
	// What a script hands to a child is its own doing, so such a child must run again.
	if slices.ContainsFunc(guilty, func(id int) bool { return s.Nodes[id].In != nil || s.wasHanded(id, ld) }) {
		ld.cleared = slices.Concat(ld.cleared, causesIn(found))
		return ld, ld.cause == ""
	}
	s.excused[st] = s.printsOf(guilty, st.process)
	return ld, true
}

// knownIn returns the culprits that a content is known to carry, if a leak can only have been made
// from those: it has no text, or that is not yet in the content.
func (s *search) knownIn(c *provenance.Content, ld lead) []*culprit {
	known := slices.DeleteFunc(slices.Clone(s.explained[c]), func(c *culprit) bool { return !c.proven || ld.cause != "" && c.cause != ld.cause })
	switch {
	case len(known) == 0 || s.Thorough || ld.shuffled && ld.cause != "" || ld.confirmed || ld.value != "":
		return nil
	case ld.cause != "" || ld.noise:
		return known
	}
	data := s.Read(c.Final()).Data
	if !s.Kept(c) || len(ld.texts) == 0 || slices.ContainsFunc(ld.texts, func(text string) bool { return bytes.Contains(data, []byte(text)) }) {
		return nil
	}
	return known
}

// printsOf returns the outputs of those processes that a script started, to be pinned in its replays.
func (s *search) printsOf(processes []int, script int) (prints []*provenance.Content) {
	for _, id := range processes {
		if s.Under(script, id) && !slices.ContainsFunc(processes, func(top int) bool { return top != id && s.Under(top, id) }) {
			prints = append(prints, s.printOf(id))
		}
	}
	return prints
}

// printOf stands for what a process printed, and its status.
func (s *search) printOf(id int) *provenance.Content {
	if s.prints[id] == nil {
		s.prints[id] = &provenance.Content{Writers: []int{id}, Opened: s.Nodes[id].Start}
	}
	return s.prints[id]
}

func (s *search) stopped() bool {
	if s.err == nil {
		s.err = s.ctx.Err()
	}
	return s.err != nil
}

// examine returns the culprits in a step or behind it. If the leak is sure to have come this
// way, there is at least one.
func (s *search) examine(st step, ld lead, behind *trail) (found []*culprit) {
	if s.active[st.process] || s.stopped() {
		return nil
	}
	s.active[st.process] = true
	defer delete(s.active, st.process)
	kind := s.kindOf(st, ld)
	if like, ok := s.likeSamples(kind, st); ok {
		return like
	}
	if ld.cause == "" {
		found = s.findCauses(st, ld, behind)
	} else {
		found = s.findOrigins(st, ld, behind)
	}
	if kind != "" {
		s.samples[kind] = append(s.samples[kind], found)
	}
	return found
}

// caller examines the step of the process that started this one.
func (s *search) caller(st step, ld lead, behind *trail) []*culprit {
	caller := s.Nodes[st.process].Caller
	if caller < 0 {
		return nil
	}
	var found []*culprit
	for _, c := range s.examine(step{caller, s.goalFor(caller, behind)}, ld, behind) {
		// A step that cannot run alone is guilty through its caller, unless it was handed the value.
		if c.process == caller && s.onlyInside[st.process] && s.isPlausible(st.process, c.lead) && !s.wasHanded(st.process, c.lead) {
			inner := *c
			inner.step, inner.way = st, nil
			c = &inner
		}
		found = append(found, c)
	}
	return through(found, hop{process: st.process})
}

// goalFor returns the nearest content on the trail that a replay of a process leaves to be seen.
func (s *search) goalFor(process int, behind *trail) *provenance.Content {
	n := &s.Nodes[process]
	for t := behind; t != nil; t = t.next {
		c := t.content
		// A script's clearing up is skipped in a replay, but not that of another program.
		lasts := !c.IsPipe() && (s.Kept(c) || len(c.Writers) > 0 && c.Opened == 0 || n.Is(toolchain.Shell|toolchain.Make))
		if isSame(n.Out, c) || lasts && slices.ContainsFunc(c.Writers, func(id int) bool { return s.Under(process, id) }) {
			return c
		}
	}
	return behind.content
}

// isSame tells whether two contents are one, or one and what was appended to it.
func isSame(a, b *provenance.Content) bool {
	return a == b && a != nil || a != nil && b != nil && !a.IsPipe() && a.Path == b.Path && a.Opened == b.Opened
}
