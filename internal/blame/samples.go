package blame

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/internal/toolchain"
)

// A build compiles a hundred files with one set of options, and to replay each would take longer
// than to build again. So the first few steps of a kind answer for the rest, if they agree.

// kindOf tells apart the runs of a tool by their folders and options. A script is a kind of its own.
// It is empty for a step that costs nothing to examine.
func (s *search) kindOf(st step, ld lead) string {
	n := &s.Nodes[st.process]
	if st.goal.IsPipe() || s.isInert(st.process) {
		return ""
	}
	words := []string{n.Program, n.Dir, path.Ext(st.goal.Path), fmt.Sprint(ld.cause, ld.cleared, ld.debug, ld.sure, ld.minor)}
	if n.Is(toolchain.Shell | toolchain.Incremental) {
		return fmt.Sprint(words, st.process, ld.value)
	}
	for i, arg := range n.Arguments() {
		if strings.HasPrefix(arg, "-") && !strings.HasSuffix(arg, ".d") || i == 0 && n.Is(toolchain.Interpreter) {
			words = append(words, arg)
		}
	}
	return strings.Join(words, "\x00")
}

// likeSamples returns the culprits that a step would have if it is like the others of its kind.
func (s *search) likeSamples(kind string, st step) (like []*culprit, ok bool) {
	const few, several = 2, 6
	enough, samples := several, s.samples[kind]
	if len(samples) >= few && s.planOf(st).cost >= s.quick {
		enough = few
	}
	if len(samples) < enough {
		return nil, false
	}
	last := samples[len(samples)-1]
	for _, other := range samples[len(samples)-enough:] {
		if !slices.EqualFunc(other, last, func(a, b *culprit) bool {
			return a.cause == b.cause && (a.process == b.process || a.isAlone() && b.isAlone())
		}) {
			return nil, false
		}
	}
	for _, c := range last {
		// Each compiler that is guilty by itself has its own inputs, and so its own line.
		if c.isAlone() && !c.debug && (c.value != "" || c.process == st.process) {
			c = &culprit{lead: c.lead, step: st, proven: c.proven, way: []hop{{process: st.process}}}
		}
		like = append(like, c)
	}
	return like, true
}

// isAlone tells whether a culprit is the very step that was examined.
func (c *culprit) isAlone() bool { return len(c.way) == 1 }
