package progress

import (
	"io"

	"github.com/sandrepro/sandrepro/check"
)

// Observer shows a check on the display.
func (d *Display) Observer() check.Observer {
	return check.Observer{
		Command: func(name string) (io.Writer, func(string)) {
			task := d.Start(name)
			if d.isLog && !d.verbose {
				return nil, task.Done // which spares the log its masking
			}
			return task, task.Done
		},
		Step: func(name string) func() {
			task := d.Step(name)
			return func() { task.Done("done") }
		},
	}
}
