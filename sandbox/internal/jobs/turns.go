package jobs

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/sandrepro/sandrepro/sandbox/internal/intercept"
	"github.com/sandrepro/sandrepro/sandbox/spec"
)

// wait is a job at a gate.
type wait struct {
	job  *Job
	gate *gate
	// guess pays for it until the gate is known to be raced for.
	guess *allowance
	since time.Duration
	// stalled is how long sleepers and its own ancestors have held it up.
	stalled time.Duration
	release func()
	// free marks that nothing held it up at the last look. One look is not enough,
	// since a process may wake another that has already been seen asleep, and fall asleep itself.
	free bool
}

func (w *wait) allowance() *allowance {
	if w.gate.raced {
		return &w.gate.own
	}
	return w.guess
}

// await keeps a call until it is the job's turn, unless it is already or the allowance is spent.
func (q *Queue) await(c *intercept.Call, w *wait) {
	j, left := w.job, w.allowance()
	spent := q.order != spec.OneByOne && (left.waits <= 0 || left.time <= 0 || q.clock.now > timeInAll)
	if spent || j.hadTurn || !q.mayGetCompany(c, j) && (!q.hasCompany(j) || len(q.rivals(j)) == 0) {
		w.gate.jumped = w.gate.jumped || spent
		w.gate.pass(j)
		return
	}
	left.waits--
	j.waits++
	w.since, w.release = q.clock.now, c.Keep()
	q.waiting = append(q.waiting, w)
	if !q.watching {
		q.watching, q.clock.read = true, time.Now()
		c.Watch(q.look)
	}
}

// rivals lists the living processes that j may have to wait for. See [Queue.isThorough].
func (q *Queue) rivals(j *Job) (rivals []*Job) {
	looked := map[*Job]bool{}
	for other := range q.live {
		mine, theirs := branches(j, other)
		if mine == nil || theirs.overdue || !q.isThorough() && theirs.born > mine.born {
			continue
		}
		if !looked[mine.parent] {
			looked[mine.parent] = true
			q.findPipelines(mine.parent)
		}
		// The stages of a pipeline are ordered by their data.
		if !mine.fed && !theirs.fed {
			rivals = append(rivals, other)
		}
	}
	return rivals
}

// findPipelines marks the children of a process that read what one of them writes.
func (q *Queue) findPipelines(parent *Job) {
	readers := map[string]*Job{}
	var children []*Job
	for j := range q.live {
		if j.parent == parent {
			children = append(children, j)
			if input := j.stream(0); strings.HasPrefix(input, "pipe:") {
				readers[input] = j
			}
		}
	}
	for _, j := range children {
		if len(readers) == 0 {
			break
		}
		if reader := readers[j.stream(1)]; reader != nil && reader != j {
			reader.fed = true
		}
	}
}

// compare puts the job that goes first before the other. Against the order of birth jobs
// also take turns, so that what one has written is overwritten before it reads it back.
func (q *Queue) compare(a, b *wait) int {
	ofA, ofB := branches(a.job, b.job)
	switch {
	case ofA == nil:
		return 0
	case q.order == spec.YoungestFirst:
		return cmp.Or(cmp.Compare(a.gate.turnsOf(ofA), b.gate.turnsOf(ofB)), cmp.Compare(ofB.born, ofA.born))
	default:
		return cmp.Compare(ofA.born, ofB.born)
	}
}

// look releases the first waiting job if all its rivals are at rest, and any whose patience is spent.
func (q *Queue) look(serving func() bool) (acted, again bool) {
	if q.watching = len(q.waiting) > 0; !q.watching {
		return false, false
	}
	first := slices.MinFunc(q.waiting, q.compare)
	busy := q.busyRival(first)
	q.clock.advance(busy)
	wasFree := first.free
	if first.free = busy == nil && !serving(); first.free && wasFree {
		// Those who are born later come after it, so it need not wait again.
		first.job.hadTurn = q.order == spec.OneByOne || !q.isThorough()
		q.release(first)
		return true, true
	}
	if i := slices.IndexFunc(q.waiting, q.isImpatient); i >= 0 {
		// Even where another has waited longer, the first at that gate goes first.
		late := slices.MinFunc(slices.DeleteFunc(slices.Clone(q.waiting), func(w *wait) bool { return w.gate != q.waiting[i].gate }), q.compare)
		if late == first && busy != nil && q.clock.now-late.since > longPatience {
			late.giveUpOn(busy)
		}
		late.gate.jumped = true
		q.release(late)
		return true, true
	}
	return first.free, true
}

func (q *Queue) isImpatient(w *wait) bool {
	if q.order == spec.OneByOne {
		return q.clock.now-w.since > strictPatience && q.clock.now-q.released > strictPatience
	}
	return q.clock.now-w.since > w.allowance().patience
}

// busyRival returns a process that is going to get further without the waiting job, if there is any.
func (q *Queue) busyRival(w *wait) *Job {
	watched := q.rivals(w.job)
	for above := w.job.parent; above != nil; above = above.parent {
		if q.mindsParent(above) {
			watched = append(watched, above)
		}
	}
	for _, other := range watched {
		if other.waits > 0 || !q.live[other] {
			continue
		}
		doing := other.activity()
		other.wasRunning = doing == running
		switch {
		case doing == blocked:
			continue
		case doing == sleeping && !w.gate.raced && q.order != spec.OneByOne:
			// A sleep in the background, as automake's, is not worth a wait on a mere guess.
			w.gate.jumped = true
			continue
		case doing == running && !isAbove(other, w.job):
			return other
		case w.stalled <= longPatience:
			w.stalled += time.Since(q.clock.read)
		default:
			// It may be polling for the very job that waits, or be a parent with work of its own.
			w.giveUpOn(other)
			continue
		}
		return other
	}
	return nil
}

func isAbove(parent, j *Job) bool {
	branch, _ := branches(parent, j)
	return branch == nil
}

// giveUpOn spares all later waits for a rival's branch.
func (w *wait) giveUpOn(rival *Job) {
	if _, theirs := branches(w.job, rival); theirs != nil {
		theirs.overdue = true
	} else {
		rival.restless = true
	}
}

func (q *Queue) release(w *wait) {
	q.waiting = slices.DeleteFunc(q.waiting, func(other *wait) bool { return other == w })
	for _, other := range q.waiting {
		other.free = false
	}
	// Those that wait at one time cost that time once.
	w.allowance().time -= (q.clock.now - w.since) / time.Duration(len(q.waiting)+1)
	w.job.waits--
	q.released = q.clock.now
	w.gate.pass(w.job)
	w.release()
}
