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
	guess   *allowance
	since   time.Time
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
	spent := q.order != spec.OneByOne && (left.waits <= 0 || left.time <= 0)
	if spent || j.hadTurn || !q.mayGetCompany(c, j) && (!q.hasCompany(j) || len(q.rivals(j)) == 0) {
		w.gate.jumped = w.gate.jumped || spent
		j.passed()
		return
	}
	left.waits--
	j.waits++
	w.since, w.release = time.Now(), c.Keep()
	q.waiting = append(q.waiting, w)
	if !q.watching {
		q.watching = true
		c.Watch(q.look)
	}
}

// rivals lists the living processes that j may have to wait for. In the order of birth
// those are its elders. Against it they are all, as j cannot know who is yet to come.
func (q *Queue) rivals(j *Job) (rivals []*Job) {
	looked := map[*Job]bool{}
	for other := range q.live {
		mine, theirs := branches(j, other)
		if mine == nil || theirs.overdue || q.order != spec.YoungestFirst && theirs.born > mine.born {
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
		return cmp.Or(cmp.Compare(ofA.turns, ofB.turns), cmp.Compare(ofB.born, ofA.born))
	default:
		return cmp.Compare(ofA.born, ofB.born)
	}
}

// look releases the first waiting job if all its rivals are at rest, and any whose patience is spent.
func (q *Queue) look(serving bool) (acted, again bool) {
	if q.watching = len(q.waiting) > 0; !q.watching {
		return false, false
	}
	first := slices.MinFunc(q.waiting, q.compare)
	busy := q.busyRival(first)
	wasFree := first.free
	if first.free = busy == nil && !serving; first.free && wasFree {
		// Those who are born later come after it, so it need not wait again.
		first.job.hadTurn = q.order != spec.YoungestFirst
		q.release(first)
		return true, true
	}
	// Even where another has waited longer, the first goes first.
	if slices.ContainsFunc(q.waiting, q.isImpatient) {
		if busy != nil && time.Since(first.since) > longPatience {
			first.giveUpOn(busy)
		}
		first.gate.jumped = true
		q.release(first)
		return true, true
	}
	return first.free, true
}

func (q *Queue) isImpatient(w *wait) bool {
	if q.order == spec.OneByOne {
		return time.Since(w.since) > strictPatience
	}
	return time.Since(w.since) > w.allowance().patience
}

// busyRival returns a process that is going to get further without the waiting job, if there is any.
func (q *Queue) busyRival(w *wait) *Job {
	watched := q.rivals(w.job)
	for above := w.job.parent; q.order == spec.YoungestFirst && above != nil; above = above.parent {
		watched = append(watched, above)
	}
	for _, other := range watched {
		if other.waits > 0 || !q.live[other] {
			continue
		}
		switch doing := other.activity(); {
		case doing == blocked:
		case doing == running:
			return other
		case !w.gate.raced && q.order != spec.OneByOne:
			// A sleep in the background, as automake's, is not worth a wait on a mere guess.
			w.gate.jumped = true
		case time.Since(w.since) < longPatience:
			return other
		default: // It may be polling for the very job that waits.
			w.giveUpOn(other)
		}
	}
	return nil
}

// giveUpOn spares all later waits for a rival's branch.
func (w *wait) giveUpOn(rival *Job) {
	if _, theirs := branches(w.job, rival); theirs != nil {
		theirs.overdue = true
	}
}

func (q *Queue) release(w *wait) {
	q.waiting = slices.DeleteFunc(q.waiting, func(other *wait) bool { return other == w })
	for _, other := range q.waiting {
		other.free = false
	}
	// Those that wait at one time cost that time once.
	w.allowance().time -= time.Since(w.since) / time.Duration(len(q.waiting)+1)
	w.job.waits--
	w.job.passed()
	w.release()
}
