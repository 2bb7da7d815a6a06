package sandbox_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/sandrepro/sandrepro/sandbox"
)

func did(trace *sandbox.Trace, p sandbox.Process, kind sandbox.AccessKind, path string) bool {
	return slices.ContainsFunc(p.Accesses, func(a sandbox.Access) bool { return a.Kind == kind && trace.Files[a.File] == path })
}

func TestEverywhereTheTraceFollowsData(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(dir+"/gen", []byte("#!/bin/sh -e\nuname -r | tee /tmp/first-step >/dev/null\nls >/dev/null\n"), 0o755); err != nil {
		t.Fatal(err)
	}
	_, trace := shellIn(t, dir, everything(), "./gen 'two words'; cat /tmp/first-step /proc/version >draft; mv draft final; ! cat absent")
	find := func(args ...string) sandbox.Process {
		i := slices.IndexFunc(trace.Processes, func(p sandbox.Process) bool { return !p.Forked && slices.Equal(p.Args, args) })
		if i < 0 {
			t.Fatalf("no %q in %+v", args, trace.Processes)
		}
		return trace.Processes[i]
	}
	gen, uname, tee, cat := find("./gen", "two words"), find("uname", "-r"), find("tee", "/tmp/first-step"), find("cat", "/tmp/first-step", "/proc/version")
	mv := find("mv", "draft", "final")
	for fact, holds := range map[string]bool{
		"the script is its own program": gen.Program == dir+"/gen" && gen.Dir == dir && did(trace, gen, sandbox.Read, dir+"/gen"),
		"uname is its child":            trace.Processes[uname.Parent].PID == gen.PID,
		"uname saw uname":               uname.Observed&sandbox.SawUname != 0 && tee.Observed&sandbox.SawUname == 0,
		"a pipe joins it to tee":        uname.Stdout >= 0 && uname.Stdout == tee.Stdin,
		"tee wrote what cat read":       did(trace, tee, sandbox.Wrote, "/tmp/first-step") && did(trace, cat, sandbox.Read, "/tmp/first-step") && tee.End < cat.Start,
		"cat saw the kernel":            cat.Observed&sandbox.SawKernelFile != 0,
		"cat's output is the draft":     cat.Stdout >= 0 && trace.Files[cat.Stdout] == dir+"/draft",
		"mv renamed it":                 did(trace, mv, sandbox.Renamed, dir+"/final") && int(mv.Accesses[0].From) == cat.Stdout,
		"ls listed the folder":          did(trace, find("ls"), sandbox.Listed, dir),
		"a file was missing":            slices.Contains(trace.Missing, dir+"/absent"),
	} {
		if !holds {
			t.Errorf("not in the trace: %s", fact)
		}
	}
}

func TestEverywhereTheTraceHoldsWhatExecWasGiven(t *testing.T) {
	const setUp = `cp /bin/true t; mkdir d; printf '#!%s -x\n' "$PWD/t" >d/inner; printf '#!d/inner ./outer\n' >plain
		printf '#!d/inner\n' >outer; chmod +x d/inner outer plain; ln -s t link; `
	// execveat(2) with AT_EMPTY_PATH is fexecve(3). Perl closes its files at exec.
	byDescriptor := `perl -e 'open(F, "t"); syscall(` + number("execveat") + `, fileno(F), $p = "", $a = pack("pQ", "name", 0), 0, 0x1000)'`
	for script, want := range map[string]string{
		"./t ./t a":             "@/t: ./t ./t a",
		"./link ./link":         "@/link: ./link ./link",
		"./outer a ./outer":     "@/outer: ./outer a ./outer",
		"./plain":               "@/plain: ./plain",
		"cd d; PATH=. inner a":  "@/d/inner: ./inner a",
		"/dev/fd/5 a 5<d/inner": "@/d/inner: /dev/fd/5 a",
		"cp t /tmp; /tmp/t":     "/tmp/t: /tmp/t",
		byDescriptor:            "@/t: name",
	} {
		dir := t.TempDir()
		_, trace := shellIn(t, dir, sandbox.Policy{Record: sandbox.RecordWrites}, setUp+script)
		last := trace.Processes[len(trace.Processes)-1]
		if got := last.Program + ": " + strings.Join(last.Args, " "); got != strings.ReplaceAll(want, "@", dir) {
			t.Errorf("%s: got %q, want %q", script, got, want)
		}
	}
}

func TestEverywhereAProgramThatIsNotFoundIsMissing(t *testing.T) {
	dir := t.TempDir()
	if _, trace := shellIn(t, dir, everything(), "! ./configure"); !slices.Contains(trace.Missing, dir+"/configure") {
		t.Errorf("missing: %q", trace.Missing)
	}
}

func TestEverywhereTheTraceFollowsTheWorkingFolder(t *testing.T) {
	for way, setUp := range map[string]string{"shared": "a/b/c z/b", "renamed": "a/b/c"} {
		dir := t.TempDir()
		_, trace := shellIn(t, dir, sandbox.Policy{Record: sandbox.RecordWrites}, fmt.Sprintf("mkdir -p %s; ask64 moves %s", setUp, way))
		ask := trace.Processes[slices.IndexFunc(trace.Processes, func(p sandbox.Process) bool { return p.Args[0] == "ask64" })]
		for _, name := range []string{"top", "a/chdir", "a/b/fchdir", "a/b/c/thread", "z/b/last"} {
			if !did(trace, ask, sandbox.Wrote, dir+"/"+name) {
				t.Errorf("%s: %s is not among %q", way, name, trace.Files)
			}
		}
	}
}
