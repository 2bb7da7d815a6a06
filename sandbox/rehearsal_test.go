package sandbox_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/sandrepro/sandrepro/sandbox"
)

func TestSeedDecidesChance(t *testing.T) {
	const script = `od -An -N16 -tx1 /dev/urandom; cat /proc/sys/kernel/random/uuid; shuf -i 1-1000000 -n 3
		perl -e 'print join(" ", keys %{{map {$_ => 1} "a".."z"}}), "\n"'`
	with := func(seed uint64) string {
		out, _ := shellIn(t, t.TempDir(), sandbox.Policy{Record: sandbox.RecordReads, Rehearsal: sandbox.Rehearsal{Seed: seed}}, script)
		return out
	}
	if one, again, other := with(1), with(1), with(2); one != again || one == other {
		t.Errorf("seed 1 gave\n%s\nand\n%s\nand seed 2\n%s", one, again, other)
	}
}

func TestFrozenClock(t *testing.T) {
	policy := sandbox.Policy{Record: sandbox.RecordReads, TimeStart: time.Unix(2e9, 5), Rehearsal: sandbox.Rehearsal{Frozen: true}}
	out, _ := shellIn(t, t.TempDir(), policy, `sleep 0.02; touch f; echo $(date +%s.%N) $(date -r f +%s.%N)`)
	if want := "2000000000.000000005 2000000000.000000005"; out != want {
		t.Errorf("got %q, want %q", out, want)
	}
}

func TestStandInReplacesOneRun(t *testing.T) {
	dir := t.TempDir()
	program := filepath.Join(dir, "other")
	if err := os.WriteFile(program, []byte("#!/bin/sh\necho other\n"), 0o755); err != nil {
		t.Fatal(err)
	}
	policy := sandbox.Policy{Record: sandbox.RecordReads}
	policy.Rehearsal.StandIns = []sandbox.StandIn{{Of: []string{"expr", "1"}, Skip: 1, Program: program}}
	if out, _ := shellIn(t, dir, policy, `echo $(expr 1) $(expr 2) $(env expr 1) $(expr 1)`); out != "1 2 other 1" {
		t.Errorf("got %q", out)
	}
}

func TestTraceTellsHowFilesChanged(t *testing.T) {
	dir := t.TempDir()
	_, trace := shellIn(t, dir, sandbox.Policy{Record: sandbox.RecordChanges},
		`echo > f; cat f; echo >> f; cat f; echo > f; A=1 chmod 600 f; rm f; grep -qs x f || true`)
	var writes [][2]bool
	for _, access := range trace.Processes[0].Accesses {
		if access.Kind == sandbox.Wrote && trace.Files[access.File] == dir+"/f" {
			writes = append(writes, [2]bool{access.Made, access.Anew})
		}
	}
	if want := [][2]bool{{true, true}, {false, false}, {false, true}}; !slices.Equal(writes, want) {
		t.Errorf("made and anew: got %v, want %v", writes, want)
	}
	chmod, rm, grep := trace.Processes[3], trace.Processes[4], trace.Processes[5]
	if !did(trace, chmod, sandbox.Altered, dir+"/f") || !did(trace, rm, sandbox.Removed, dir+"/f") {
		t.Errorf("chmod did %v, and rm %v", chmod.Accesses, rm.Accesses)
	}
	if !slices.Contains(chmod.Env, "A=1") || slices.Contains(rm.Env, "A=1") || grep.ExitCode != 2 || rm.Began < chmod.Ended {
		t.Errorf("got %+v, %+v and %+v", chmod, rm, grep)
	}
}
