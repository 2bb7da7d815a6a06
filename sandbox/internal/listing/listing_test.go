package listing

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/sandrepro/sandrepro/sandbox/spec"
)

func direntRecords(names []string) (records []byte) {
	for _, name := range names {
		record := make([]byte, (direntName+len(name)+8)&^7)
		direntLength.Put(record, uint64(len(record)))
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
		for cursor := l.add(direntRecords(append([]string{"..", "."}, names...)), spec.Reversed).base; cursor != endOfListing; {
			var data []byte
			data, cursor = l.find(cursor).encode(cursor, 80+random.IntN(300), appendDirent64)
			for ; len(data) > 0; data = data[direntLength.Get(data):] {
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
	inUse := l.add(direntRecords([]string{"a", "b"}), spec.Sorted)
	for range 200_000 {
		l.add(direntRecords([]string{"."}), spec.Sorted).finished = true
	}
	if l.find(inUse.base+1) != inUse || l.size > 3*keptFinished {
		t.Errorf("lost the listing in use, or kept %d bytes", l.size)
	}
}

func TestNoCursorOfProcPointsIntoASnapshot(t *testing.T) {
	const endOfProc = 1<<22 + 258 // PID_MAX_LIMIT and TGID_OFFSET
	if first := new(listings).add(direntRecords([]string{"a"}), spec.Sorted); first.base <= endOfProc {
		t.Errorf("cursors start at %d", first.base)
	}
}
