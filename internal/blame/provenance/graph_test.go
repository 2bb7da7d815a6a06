package provenance

import (
	"slices"
	"strings"
	"testing"

	"github.com/sandrepro/sandrepro/sandbox"
)

// script makes up a trace of a shell whose children run one after another. Each is a name and then
// its accesses: <read, >written anew, +appended, from=to for a rename, and |N or N| for a pipe.
func script(children ...string) *Graph {
	trace := &sandbox.Trace{Processes: []sandbox.Process{{Parent: -1, Program: "/bin/sh", Stdin: -1, Stdout: -1, Stderr: -1}}}
	file := func(name string) int {
		if !slices.Contains(trace.Files, name) {
			trace.Files = append(trace.Files, name)
		}
		return slices.Index(trace.Files, name)
	}
	tick := 0
	for _, child := range children {
		words := strings.Fields(child)
		tick++
		p := sandbox.Process{Program: words[0], PID: tick, Start: tick, Stdin: -1, Stdout: -1, Stderr: -1}
		for _, word := range words[1:] {
			tick++
			access := sandbox.Access{From: -1, At: int32(tick)}
			from, to, renames := strings.Cut(word, "=")
			switch {
			case renames:
				access.Kind, access.File, access.From = sandbox.Renamed, int32(file(to)), int32(file(from))
			case word[0] == '|':
				p.Stdout = file("pipe:[" + word[1:] + "]")
				continue
			case strings.HasSuffix(word, "|"):
				p.Stdin = file("pipe:[" + word[:len(word)-1] + "]")
				continue
			case word[0] == '<':
				access.File = int32(file(word[1:]))
			default:
				access.Kind, access.File, access.Anew = sandbox.Wrote, int32(file(word[1:])), word[0] == '>'
			}
			p.Accesses = append(p.Accesses, access)
		}
		trace.Processes = append(trace.Processes, p)
	}
	return New(&Build{Trace: trace, Real: func(seen string) string { return seen }})
}

// fedBy names the writers of all that a process read.
func fedBy(g *Graph, id int) string {
	var names []string
	for _, input := range g.Nodes[id].Inputs {
		for _, writer := range input.Writers {
			names = append(names, g.Nodes[writer].Name)
		}
	}
	return strings.Join(names, " ")
}

func TestWhoFedTheLastProcess(t *testing.T) {
	for want, children := range map[string][]string{
		"second":     {"first >/f", "second >/f", "cat </f"},
		"first more": {"first >/f", "more +/f", "cat </f"},
		"inner":      {"inner >/a/f", "mv /a=/b", "cat </b/f"},
		"editor":     {"editor >/t /t=/f", "cat </f"},
		"mv":         {"first >/t", "mv /t=/f", "cat </f"},
		"date":       {"date |1", "cat 1|"},
		"sh":         {"cat 1|"},
		"":           {"first >/a/f", "mv /a=/b", "cat </a/f"},
	} {
		if got := fedBy(script(children...), len(children)); got != want {
			t.Errorf("%q: got %q, want %q", children, got, want)
		}
	}
}

func TestAPipeThatNoProgramReadsGoesToTheCaller(t *testing.T) {
	if got := fedBy(script("date |1", "uname |2", "cut 2|"), 0); got != "date" {
		t.Errorf("got %q", got)
	}
}

func TestAContentIsFollowedToItsLastName(t *testing.T) {
	g := script("first >/a/f", "cat </a/f", "mv /a/f=/a/g", "mv /a=/b", "old >/h", "cat </h", "new >/h")
	if moved, overwritten := g.Nodes[2].Inputs[0].Final(), g.Nodes[6].Inputs[0].Final(); moved != "/b/g" || overwritten != "" {
		t.Errorf("got %q and %q", moved, overwritten)
	}
}
