package check

import (
	"io"

	"github.com/sandrepro/sandrepro/report"
)

// Observer hears how a check goes. Any of its functions may be nil, and several
// goroutines may call them at once.
type Observer struct {
	// Command hears that a command starts, such as "first build". It returns a function
	// that hears how it ended, in a word or two, and a writer for its log or nil.
	// Each write is one line, with its secrets masked.
	Command func(name string) (log io.Writer, done func(outcome string))
	// Step hears that other work starts, such as "comparing", and returns a function
	// that hears of its end.
	Step func(name string) (done func())
	// Failing hears as soon as the check is certain to fail, and again of each cause that
	// is proven. It gets the report so far, masked, without the leaks that are accepted.
	// Findings keep their order from call to call, and lead in the final report. Calls do not overlap.
	Failing func(sofar *report.Report)
}

func (j *job) step(name string) (done func()) {
	if j.observer.Step == nil {
		return func() {}
	}
	return j.observer.Step(name)
}
