package progress

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/sandrepro/sandrepro/report"
)

// live is the screen for a terminal: a line for each running task, drawn over
// and over, and gone at the end so that the report stands alone.
type live struct {
	to    io.Writer
	color bool
	size  func() (width, height int, err error)
	// drawn is the number of live lines above the cursor.
	drawn int
}

const (
	// Wrapping is off while lines are drawn, so that each takes one row however
	// wide its characters are.
	wrapOff, wrapOn = "\x1b[?7l", "\x1b[?7h"
	frameTime       = 100 * time.Millisecond
)

func (l *live) interval() time.Duration { return frameTime }

func (l *live) print(line string) { fmt.Fprintln(l.to, l.erase()+line) }

func (l *live) refresh(tasks []*Task) {
	width, height, err := l.size()
	if err != nil || width == 0 {
		width, height = 80, 24
	}
	// Rows that scroll off the top cannot be erased.
	tasks = tasks[:min(len(tasks), max(height-1, 1))]
	nameWidth := 0
	for _, task := range tasks {
		nameWidth = max(nameWidth, len(task.name))
	}
	var frame strings.Builder
	frame.WriteString(l.erase())
	spinner := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
	for _, task := range tasks {
		took := time.Since(task.began)
		status := fmt.Sprintf(" %-*s %7s  ", nameWidth, task.name, report.Duration(took))
		latest := fmt.Sprintf("%.*s", max(0, width-len(status)-2), strings.TrimSpace(report.LogLine(task.latest)))
		glyph := string(spinner[int(took/frameTime)%len(spinner)])
		frame.WriteString(wrapOff + l.paint("36", glyph) + status + l.paint("2", latest) + wrapOn + "\n")
	}
	l.drawn = len(tasks)
	if frame.Len() > 0 {
		fmt.Fprint(l.to, frame.String())
	}
}

// erase returns the escapes that take the live lines away.
func (l *live) erase() string {
	rows := l.drawn
	l.drawn = 0
	if rows == 0 {
		return ""
	}
	return fmt.Sprintf("\r\x1b[%dA\x1b[J", rows)
}

func (l *live) paint(style, text string) string {
	if !l.color {
		return text
	}
	return "\x1b[" + style + "m" + text + "\x1b[0m"
}
