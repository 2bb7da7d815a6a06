package sandbox

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/sandbox/internal/vdso"
)

func direntRecords(names []string) (records []byte) {
	for _, name := range names {
		record := make([]byte, (direntName+len(name)+8)&^7)
		direntLength.put(record, uint64(len(record)))
		copy(record[direntName:], name)
		records = append(records, record...)
	}
	return records
}

func TestAnyBufferSizeListsEachNameOnceInOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var l listings
	for range 200 {
		names := make([]string, random.IntN(60))
		for i := range names {
			names[i] = fmt.Sprint(strings.Repeat("x", random.IntN(30)), random.Uint64())
		}
		var got []string
		for cursor := l.add(direntRecords(append([]string{"..", "."}, names...)), Reversed).base; cursor != endOfListing; {
			var data []byte
			data, cursor = l.find(cursor).encode(cursor, 80+random.IntN(300), appendDirent64)
			for ; len(data) > 0; data = data[direntLength.get(data):] {
				got = append(got, string(nameOf(data)))
			}
		}
		slices.Sort(names)
		slices.Reverse(names)
		if want := append([]string{".", ".."}, names...); !slices.Equal(got, want) {
			t.Fatalf("got %q, want %q", got, want)
		}
	}
}

func TestAListingInUseOutlastsFinishedOnes(t *testing.T) {
	var l listings
	inUse := l.add(direntRecords([]string{"a", "b"}), Sorted)
	for range 200_000 {
		l.add(direntRecords([]string{"."}), Sorted).finished = true
	}
	if l.find(inUse.base+1) != inUse || l.size > 3*keptFinished {
		t.Errorf("lost the listing in use, or kept %d bytes", l.size)
	}
}

func TestNoCursorOfProcPointsIntoASnapshot(t *testing.T) {
	const endOfProc = 1<<22 + 258 // PID_MAX_LIMIT and TGID_OFFSET
	if first := new(listings).add(direntRecords([]string{"a"}), Sorted); first.base <= endOfProc {
		t.Errorf("cursors start at %d", first.base)
	}
}

func TestOldFilesKeepTheirOrderBehindAPastClock(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	start := time.Unix(1_800_000_000, 0)
	k, now := clock{since: start, shift: -20 * 365 * 24 * time.Hour}, func() time.Time { return start }
	for range 10_000 {
		newer := start.Add(-time.Duration(1 + random.Int64N(1<<random.IntN(60))))
		older := newer.Add(-time.Millisecond - start.Sub(newer)/1000)
		a, b := k.fileTime(older, false, now), k.fileTime(newer, false, now)
		if b.After(start.Add(k.shift)) || !a.Before(b) {
			t.Fatalf("%s and %s are shown as %s and %s", older, newer, a, b)
		}
	}
}

func TestRenameHost(t *testing.T) {
	got := renameHost("127.0.0.1 localhost old # old's\n127.0.1.1 old.lan old\n10.0.0.1 other", "old", "new", "example.test")
	if want := "127.0.1.1\tnew.example.test new\n127.0.0.1\tlocalhost\n10.0.0.1\tother\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func FuzzParseAddress(f *testing.F) {
	f.Add(unixAddress("/run/s"))
	f.Add([]byte{2, 0, 0, 80, 127, 0, 0, 1})
	f.Fuzz(func(t *testing.T, raw []byte) {
		if a := parseAddress(raw); a.path != "" && parseAddress(unixAddress(a.path)) != a {
			t.Errorf("%q does not survive being written", a.path)
		}
	})
}

func FuzzReceivers(f *testing.F) {
	f.Add("heading\n0: 0100007F:0050 00000000:0000 0A 0:0 00:0 0 0 0 123\n")
	f.Fuzz(func(t *testing.T, table string) {
		if found := receivers(strings.NewReader(table), 80, true); len(found) > strings.Count(table, "0A") {
			t.Errorf("%v are not all listening", found)
		}
	})
}

func FuzzHostFiles(f *testing.F) {
	f.Add("processor\t: 0\nsiblings\t: 2\n\nprocessor\t: 1\n")
	f.Add("cpu  1 2\ncpu0 1 2\nbtime 5\n")
	f.Add("root:x:0:0::/:/bin/sh\nmason:x:1:1::/:\n")
	f.Fuzz(func(t *testing.T, host string) {
		if got := cpuInfo(host, 3); !strings.HasSuffix(got, "\n\n") {
			t.Errorf("cpuinfo ends badly: %q", got)
		}
		if got := "\n" + procStat(host, 3, time.Time{}); strings.Contains(got, "\ncpu3 ") {
			t.Errorf("a fourth CPU is left: %q", got)
		}
		if got := "\n" + withAccount(host, "mason:x:7:\n", "mason", 7); strings.Count(got, "\nmason:") != 1 {
			t.Errorf("the account is not there once: %q", got)
		}
		if got := renameHost(host, "old", "new", ""); slices.Contains(strings.Fields(got), "old") {
			t.Errorf("the old name is left: %q", got)
		}
	})
}

func TestNoDetourPassesOverAFact(t *testing.T) {
	for _, file := range factFiles {
		if (vdso.System{Starts: systemStarts(nil, nil)}).Holds(file.path) {
			t.Errorf("%s would be read unseen", file.path)
		}
	}
}

func TestRunsOnDifferentCoresNeverMeet(t *testing.T) {
	var host unix.CPUSet
	for _, cpu := range []int{1, 4, 70} {
		host.Set(cpu)
	}
	visited := map[unix.CPUSet]bool{}
	for step := range 12 {
		now := time.Unix(1e9, 0).Add(time.Duration(step) * turn / 3)
		one, others := coresAt(now, host, []int{0}), coresAt(now, host, []int{1, 2})
		visited[one] = true
		for i := range host {
			if one[i]&others[i] != 0 || one[i]|others[i] != host[i] {
				t.Errorf("step %d: %x and %x", step, one[i], others[i])
			}
		}
	}
	if len(visited) != host.Count() {
		t.Errorf("a run had %d cores in turn", len(visited))
	}
}
