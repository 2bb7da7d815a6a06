// Package guard keeps a panic in one part of a job from losing the rest.
package guard

import (
	"fmt"
	"path"
	"runtime"
	"strings"
)

// PanicError is the error for a function that panicked.
type PanicError struct {
	Value any
	// Where is the file and line, such as "blame/graph.go:61".
	Where string
}

func (p *PanicError) Error() string {
	return fmt.Sprintf("a fault in sandrepro, worth a bug report: %v (%s)", p.Value, p.Where)
}

// Call returns what f does, or a [*PanicError]. Each goroutine needs a call of its own.
func Call(f func() error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = &PanicError{value, origin()}
		}
	}()
	return f()
}

// origin is the innermost caller of a deferred function that is not the runtime's.
func origin() string {
	var callers [32]uintptr
	frames := runtime.CallersFrames(callers[:runtime.Callers(3, callers[:])])
	for {
		if frame, more := frames.Next(); !more || !strings.HasPrefix(frame.Function, "runtime.") {
			return fmt.Sprintf("%s/%s:%d", path.Base(path.Dir(frame.File)), path.Base(frame.File), frame.Line)
		}
	}
}
