// Command diff measures sandrepro diff side by side with diffoscope, and at
// scale. Run it on an idle machine, from the top of the repository:
//
//	go run ./bench/diff [-runs N] [-sandrepro PROGRAM] [-scale] [FOLDER]
//
// Each folder in FOLDER holds a pair, a.EXT and b.EXT, and may hold a file
// named expect with strings that the report must have, one a line. Without
// FOLDER, pairs are made from the Go toolchain's own files. -scale measures
// large inputs instead, and needs 8 GB of room in TMPDIR.
package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

type bench struct {
	program, scratch string
	runs             int
}

func main() {
	log.SetFlags(0)
	var b bench
	flag.IntVar(&b.runs, "runs", 3, "how often to run each command; the fastest run counts")
	flag.StringVar(&b.program, "sandrepro", "bin/sandrepro", "the program to measure")
	scale := flag.Bool("scale", false, "measure large inputs")
	flag.Parse()
	if err := b.run(*scale, flag.Arg(0)); err != nil {
		log.Fatal("bench: ", err)
	}
}

func (b bench) run(scale bool, folder string) (err error) {
	if b.scratch, err = os.MkdirTemp("", "bench"); err != nil {
		return err
	}
	defer os.RemoveAll(b.scratch)
	if scale {
		return b.measureScale()
	}
	if folder == "" {
		if folder, err = b.scratch, makePairs(b.scratch); err != nil {
			return err
		}
	}
	firsts, err := filepath.Glob(filepath.Join(folder, "*", "a.*"))
	if err != nil || len(firsts) == 0 {
		return errors.Join(err, fmt.Errorf("%s holds no pair NAME/a.EXT and NAME/b.EXT", folder))
	}
	fmt.Println("| pair | sandrepro | CPU | lines | diffoscope | CPU | lines | faster |\n|---|---|---|---|---|---|---|---|")
	for _, first := range firsts {
		if err := b.measurePair(first); err != nil {
			return fmt.Errorf("%s: %w", first, err)
		}
	}
	return nil
}

func (b bench) measurePair(first string) error {
	folder, name := filepath.Split(first)
	second := filepath.Join(folder, "b"+name[1:])
	own, err := b.fastest(1, b.program, "diff", first, second)
	if err != nil {
		return err
	}
	expected, err := os.ReadFile(filepath.Join(folder, "expect"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for line := range bytes.Lines(expected) {
		if line = bytes.TrimSuffix(line, []byte("\n")); !bytes.Contains(own.output, line) {
			return fmt.Errorf("the report lacks %q", line)
		}
	}
	peer, err := b.fastest(1, "diffoscope", "--no-progress", first, second)
	if err != nil {
		return err
	}
	fmt.Printf("| %s | %.3f s | %.3f s | %d | %.2f s | %.2f s | %d | %.0fx |\n",
		filepath.Base(folder), own.seconds, own.cpu, own.lines(), peer.seconds, peer.cpu, peer.lines(), peer.seconds/own.seconds)
	return nil
}

type sample struct {
	seconds, cpu float64
	megabytes    int64
	output       []byte
}

func (s sample) lines() int { return bytes.Count(s.output, []byte("\n")) }

// fastest times a command, which must exit with the given status.
func (b bench) fastest(status int, argv ...string) (best sample, err error) {
	for i := range max(b.runs, 1) {
		command := exec.Command(argv[0], argv[1:]...)
		start := time.Now()
		output, err := command.Output()
		seconds := time.Since(start).Seconds()
		if command.ProcessState == nil || command.ProcessState.ExitCode() != status {
			return best, errors.Join(fmt.Errorf("%s did not exit with %d", strings.Join(argv, " "), status), err)
		}
		if i == 0 || seconds < best.seconds {
			state := command.ProcessState
			best = sample{seconds, (state.UserTime() + state.SystemTime()).Seconds(), state.SysUsage().(*syscall.Rusage).Maxrss >> 10, output}
		}
	}
	return best, nil
}
