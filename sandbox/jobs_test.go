package sandbox_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/sandrepro/sandrepro/sandbox"
)

func ordered(order sandbox.JobOrder, contested ...string) sandbox.Policy {
	return sandbox.Policy{Jobs: sandbox.Jobs{Order: order, Contested: contested}, Record: sandbox.RecordWrites}
}

func TestEverywhereRacesGoTheWayThatIsAsked(t *testing.T) {
	for name, c := range map[string]struct{ script, oldest, youngest string }{
		"one output":       {`for n in 1 2 3; do echo $n & done >f; wait; cat f`, "1 2 3", "3 2 1"},
		"one pipe":         {`seq 3 | xargs -P3 -n1 echo | cat`, "1 2 3", "3 2 1"},
		"appends":          {`for n in 1 2 3; do (sh -c :; echo $n >>f) & done; wait; cat f`, "1 2 3", "3 2 1"},
		"a busy youngster": {`echo 1 >>known & (: >a; : >b; echo 2 >>known) & wait; cat known`, "1 2", "2 1"},
		"a slow elder":     {`(sleep 0.05; echo 1 >>known) & echo 2 >>known & wait; cat known`, "1 2", "2 1"},
		"a slow youngster": {`echo 1 >>known & (sleep 0.05; echo 2 >>known) & wait; cat known`, "1 2", "2 1"},
		"the last writer":  {`echo 1 >known & (sleep 0.3; echo 2 >known) & wait; cat known`, "2", "1"},
		"a scratch file":   {`for n in 1 2 3; do (echo $n >known; read m <known; echo $m >$n) & done; wait; cat 1 2 3`, "1 2 3", "1 1 1"},
	} {
		for order, want := range map[sandbox.JobOrder]string{sandbox.OldestFirst: c.oldest, sandbox.OneByOne: c.oldest, sandbox.YoungestFirst: c.youngest} {
			got, _ := shellIn(t, t.TempDir(), ordered(order, "known"), c.script)
			if got = strings.Join(strings.Fields(got), " "); got != want {
				t.Errorf("%s in order %d: got %q, want %q", name, order, got, want)
			}
		}
	}
}

func TestJobsThatWaitForEachOtherStillGetOn(t *testing.T) {
	const script = `mkfifo p
		(read n <p; echo $n >>f) & (echo 1 >>f; echo 2 >p) & wait
		(echo 3 >>f; echo 4 >p) & (read n <p; echo $n >>f) & wait
		seq 100000 | tee -a copy | tail -n 1 >>f
		tail -f /dev/null & echo 5 >>f; kill $!
		cat f`
	for _, order := range []sandbox.JobOrder{sandbox.OldestFirst, sandbox.YoungestFirst, sandbox.OneByOne} {
		if got, _ := shellIn(t, t.TempDir(), ordered(order), script); strings.Join(strings.Fields(got), " ") != "1 2 3 4 100000 5" {
			t.Errorf("order %d: got %q", order, got)
		}
	}
}

func TestARaceThatWasMetTooLateIsInTheTrace(t *testing.T) {
	// The elder gets there only once the younger has written.
	const script = `(until [ -e late ]; do sleep 0.01; done; echo 1 >late) & echo 2 >late & wait; echo 3 >apart; echo 4 >apart & wait`
	if _, trace := shellIn(t, t.TempDir(), ordered(sandbox.OldestFirst), script); !slices.Equal(trace.Contested, []string{"late"}) {
		t.Errorf("contested: %v", trace.Contested)
	}
}

func TestEverywhereTheShellAndTheZoneAreThoseOfThePolicy(t *testing.T) {
	const script = `printf '#!/bin/sh -e\necho "${BASH_VERSION+bash} $0 $1 $V"\n' >s; chmod +x s; export V=kept
		./s one; /bin/sh s two; env sh s three; dash s four; awk 'BEGIN { system("echo ${BASH_VERSION+bash}") }'
		basename $(readlink -f /bin/sh)
		unset TZ; date +%z; TZ=UTC date +%z; readlink /etc/localtime`
	const want = "bash ./s one kept\nbash s two kept\nbash s three kept\n s four kept\nbash\nbash\n+0900\n+0000\n/usr/share/zoneinfo/Asia/Tokyo"
	got, trace := shellIn(t, t.TempDir(), sandbox.Policy{Shell: "/bin/bash", Zone: "Asia/Tokyo", Record: sandbox.RecordWrites}, script)
	if strings.TrimSpace(got) != want {
		t.Errorf("got %q, want %q", got, want)
	}
	var runs [][]string
	for _, p := range trace.Processes {
		if slices.Contains(p.Args, "one") && !p.Forked {
			runs = append(runs, p.Args)
		}
	}
	if len(runs) != 1 || !slices.Equal(runs[0], []string{"./s", "one"}) {
		t.Errorf("the script was recorded as %q", runs)
	}
}
