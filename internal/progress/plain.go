package progress

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/sandrepro/sandrepro/report"
)

// heartbeat is the longest silence in a log. CI systems end jobs that seem stuck.
const heartbeat = 30 * time.Second

// plain is the screen for a log, which can only grow.
type plain struct {
	to io.Writer
	// last is when a line was last written.
	last time.Time
}

func (p *plain) interval() time.Duration { return time.Second }

func (p *plain) print(line string) {
	fmt.Fprintln(p.to, line)
	p.last = time.Now()
}

func (p *plain) refresh(tasks []*Task) {
	if len(tasks) == 0 || time.Since(p.last) < heartbeat {
		return
	}
	var running []string
	for _, task := range tasks {
		running = append(running, fmt.Sprintf("%s (%s)", task.name, report.Duration(time.Since(task.began))))
	}
	p.print("still running: " + strings.Join(running, ", "))
}
