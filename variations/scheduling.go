package variations

import (
	"slices"

	"github.com/sandrepro/sandrepro/sandbox"
)

// Scheduling varies who wins a race.
const Scheduling = "scheduling"

var scheduling = variation{
	name:      Scheduling,
	summary:   "the order in which processes that run side by side write to what they share, and end",
	optional:  true,
	unprinted: true,
	choose: func(r Request) choice {
		c := choice{
			first: jobsSide(sandbox.OldestFirst), second: jobsSide(sandbox.YoungestFirst), pinned: jobsSide(sandbox.OneByOne),
			probe: `echo $(echo elder & echo younger & wait)`,
		}
		// Whoever asks for CPUs wants them used.
		if r.Given.NumCPUs > 1 {
			c.pinned, c.cannotPin = c.first, "the order of parallel jobs is pinned only in part, because --num-cpus lets them run side by side"
		}
		return c
	},
}

func jobsSide(order sandbox.JobOrder, contested ...string) side {
	names := map[sandbox.JobOrder]string{sandbox.OldestFirst: "oldest first", sandbox.YoungestFirst: "youngest first", sandbox.OneByOne: "one by one"}
	return side{[]field{{"order", names[order]}}, func(s *Setting) { s.Policy.Jobs = sandbox.Jobs{Order: order, Contested: contested} }}
}

// Races returns third values that decide, each way round, the races that the pair met too
// late to order: where two jobs overwrote one file. There are none for most builds. They
// are meant for the whole command, on the side whose trace this is.
func (p *Plan) Races(trace *sandbox.Trace) (thirds []Third) {
	if len(trace.Contested) == 0 || !slices.Contains(p.Varied(), Scheduling) {
		return nil
	}
	for _, order := range []sandbox.JobOrder{sandbox.YoungestFirst, sandbox.OldestFirst} {
		side := jobsSide(order, trace.Contested...)
		thirds = append(thirds, Third{Scheduling, side.describe(), side})
	}
	return thirds
}
