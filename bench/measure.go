package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"
)

// row is one piece of work, done by sandrepro and by what it is measured against.
type row struct {
	name string
	// source is a script that fills the folder src.
	source string
	own    contender
	others []contender
}

// contender is a timed script. It runs in a folder that holds src.
type contender struct {
	name string
	// before is a script that is not timed.
	before, script string
	// status is the right exit status. A run that ends otherwise measures nothing.
	status int
	// peer marks a tool that sandrepro should beat, and not a floor.
	peer bool
}

// settle clears away the last run. The copies of a large source go in the background.
const settle = `rm -rf one two; while ls -d "$TMPDIR"/sandrepro-*; do sleep 0.2; done`

type result struct {
	seconds   float64
	megabytes int64
	lines     int
}

// measure takes turns between the contenders, forwards and backwards, so that drift and
// what one run leaves to the next meet them alike. It returns the results of each, by round: sandrepro's first.
func (r row) measure(scratch string, runs int) ([][]result, error) {
	dir, err := os.MkdirTemp(scratch, "")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	if _, err := shell(dir, r.source, 0); err != nil {
		return nil, err
	}
	contenders := append([]contender{r.own}, r.others...)
	samples := make([][]result, len(contenders))
	for round := range runs {
		for i := range contenders {
			if round%2 == 1 {
				i = len(contenders) - 1 - i
			}
			c := contenders[i]
			if _, err := shell(dir, settle+"\n"+c.before+"\nsync", 0); err != nil {
				return nil, err
			}
			sample, err := shell(dir, c.script, c.status)
			if err != nil {
				return nil, err
			}
			samples[i] = append(samples[i], sample)
		}
	}
	return samples, nil
}

// shell times a script. The memory is that of the largest process in it.
func shell(dir, script string, status int) (result, error) {
	log, err := os.Create(filepath.Join(dir, "log"))
	if err != nil {
		return result{}, err
	}
	defer log.Close()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, log, log
	cmd.Env = append(os.Environ(), "TMPDIR="+filepath.Dir(dir))
	start := time.Now()
	err = cmd.Run()
	seconds := time.Since(start).Seconds()
	output, readErr := os.ReadFile(log.Name())
	if cmd.ProcessState == nil || cmd.ProcessState.ExitCode() != status {
		return result{}, errors.Join(fmt.Errorf("%s\ndid not exit with %d:\n%s", script, status, output[max(0, len(output)-3000):]), err, readErr)
	}
	return result{seconds, cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss >> 10, bytes.Count(output, []byte("\n"))}, readErr
}
