package source

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/sandrepro/sandrepro/internal/blame/provenance"
	"github.com/sandrepro/sandrepro/internal/replay"
	"github.com/sandrepro/sandrepro/sandbox"
)

// TestLine builds each project in testdata by its build.sh, and asks what its comment asks:
//
//	PROGRAM[#N] CAUSE[!] [FIELD] [| BEFORE | VALUE | AFTER] => PATH:LINE [from GENERATED] observed|likely
//
// The guilty process is the Nth to run PROGRAM, and $TOP stands for the build's folder.
// With ! it prints the leak, so that experiments can tell whether they cure it.
func TestLine(t *testing.T) {
	names, err := filepath.Glob("testdata/*.txtar")
	if err != nil || len(names) == 0 {
		t.Fatalf("no projects: %v", err)
	}
	for _, name := range names {
		t.Run(strings.TrimSuffix(filepath.Base(name), ".txtar"), func(t *testing.T) {
			t.Parallel()
			archive, err := txtar.ParseFile(name)
			if err != nil {
				t.Fatal(err)
			}
			p := buildProject(t, archive)
			for line := range strings.Lines(string(archive.Comment)) {
				if question, want, ok := strings.Cut(strings.TrimSpace(line), " => "); ok {
					if got := describe(p.finder.Line(t.Context(), p.query(question))); got != want {
						t.Errorf("%s => %s, want %s", question, got, want)
					}
				}
			}
		})
	}
}

func describe(a Answer) string {
	if a.Source == nil {
		return "none"
	}
	text := fmt.Sprintf("%s:%d", a.Source.Path, a.Source.Line)
	if a.Generated != nil {
		text += " from " + a.Generated.Path
	}
	if a.Observed {
		return text + " observed"
	}
	return text + " likely"
}

type project struct {
	t        *testing.T
	dir      string
	finder   *Finder
	bench    *replay.Bench
	machines [2]*replay.Machine
}

func buildProject(t *testing.T, archive *txtar.Archive) *project {
	top, source := t.TempDir(), t.TempDir()
	for _, root := range []string{source, top + "/real/tree"} {
		for _, file := range archive.Files {
			name := filepath.Join(root, file.Name)
			if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, file.Data, 0o755)); err != nil {
				t.Fatal(err)
			}
		}
	}
	own := top + "/real"
	p := &project{t: t, dir: own + "/tree"}
	if err := os.Mkdir(own+"/tmp", 0o755); err != nil {
		t.Fatal(err)
	}
	for side := range p.machines {
		p.machines[side] = &replay.Machine{
			Dir: p.dir, Home: own + "/home", Ahead: time.Duration(side) * 400 * 24 * time.Hour, Run: sandbox.Run,
			Env: []string{"PATH=/usr/bin:/bin:" + os.Getenv("PATH"), "TMPDIR=" + own + "/tmp", fmt.Sprint("USER=user", side)},
			Policy: sandbox.Policy{
				Writable: []string{own}, Record: sandbox.RecordChanges, DirOrder: sandbox.HostOrder + sandbox.DirOrder(1+side),
				Uname: map[string]string{"release": fmt.Sprint("5.", side)},
			},
		}
	}
	var log bytes.Buffer
	trace, err := sandbox.Run(t.Context(), p.machines[0].Policy, sandbox.Command{
		Args: []string{"sh", "-e", "build.sh"}, Dir: p.dir, Env: p.machines[0].Env, Stdout: &log, Stderr: &log,
	})
	if err != nil || trace.ExitCode != 0 {
		t.Fatalf("the build failed: %v\n%s", err, &log)
	}
	graph := provenance.New(&provenance.Build{Dir: p.dir, Home: own + "/home", Tmp: own + "/tmp", Trace: trace, Real: func(seen string) string {
		return strings.Replace(seen, own, own+"/", 1) // A path of the build's own has to come back changed.
	}})
	p.bench = &replay.Bench{Graph: graph, Own: p.machines[0], Source: source, Folders: []string{p.dir, graph.Tmp}, Scratch: t.TempDir()}
	p.finder = New(graph, source, p.bench.Run)
	return p
}

// cured tells whether a step prints the same on both machines.
func (p *project) cured(ctx context.Context, step replay.Step) bool {
	var outputs []string
	for _, step.Machine = range p.machines {
		result, err := p.bench.Run(ctx, step)
		if err != nil {
			p.t.Fatal(err)
		}
		if result.ExitCode != 0 {
			return false
		}
		outputs = append(outputs, string(result.Stdout))
	}
	return outputs[0] == outputs[1]
}

func (p *project) query(question string) Query {
	parts := append(strings.Split(strings.ReplaceAll(question, "$TOP", p.dir), "|"), "", "", "")
	words := strings.Fields(parts[0])
	q := Query{Cause: words[1], Before: strings.TrimSpace(parts[1]), Value: strings.TrimSpace(parts[2]), After: strings.TrimSpace(parts[3])}
	if len(words) > 2 {
		q.Fields = []string{strings.Join(words[2:], " ")}
	}
	program, nth, _ := strings.Cut(words[0]+"#1", "#")
	left, _ := strconv.Atoi(strings.TrimSuffix(nth, "#1"))
	q.Process = slices.IndexFunc(p.finder.Trace.Processes, func(process sandbox.Process) bool {
		left -= count(!process.Forked && strings.HasPrefix(filepath.Base(process.Program), program))
		return left == 0
	})
	if q.Process < 0 {
		p.t.Fatalf("%s did not run", words[0])
	}
	if !strings.Contains(words[1], "!") {
		return q
	}
	q.Cause, q.Step = strings.TrimSuffix(q.Cause, "!"), replay.Step{Process: q.Process}
	q.Cured = func(ctx context.Context, change func(*replay.Step)) bool {
		step := q.Step
		change(&step)
		return p.cured(ctx, step)
	}
	return q
}
