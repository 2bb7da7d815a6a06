package align

import (
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"
)

// apply fails unless the hunks are in order and turn a into b.
func apply[T comparable](t *testing.T, a, b []T, hunks []Hunk) (changed int) {
	t.Helper()
	var i, j int
	for _, h := range append(hunks, Hunk{len(a), len(a), len(b), len(b)}) {
		if h.A0 < i || h.B0 < j || h.A1 < h.A0 || h.B1 < h.B0 || !slices.Equal(a[i:h.A0], b[j:h.B0]) {
			t.Fatalf("what lies before %+v is not equal", h)
		}
		i, j = h.A1, h.B1
		changed += max(h.Lens())
	}
	return changed
}

func tokensOf(data []byte) []uint64 {
	tokens := make([]uint64, len(data))
	for i, c := range data {
		tokens[i] = (uint64(c) + 1) * multiplier
	}
	return tokens
}

func TestFewEditsGiveSmallHunks(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		alphabet := []int{4, 20, 256}[random.IntN(3)]
		noise := func(n int) []byte {
			data := make([]byte, n)
			for i := range data {
				data[i] = byte(random.IntN(alphabet))
			}
			return data
		}
		a := noise(20 + random.IntN(1<<random.IntN(16)))
		b := slices.Clone(a)
		edits := 1 + random.IntN(4)
		for range edits {
			at := random.IntN(len(b) - 4)
			b = slices.Replace(b, at, at+random.IntN(4), noise(random.IntN(10))...)
		}
		x, y := tokensOf(a), tokensOf(b)
		if changed := max(apply(t, a, b, Bytes(a, b)), apply(t, x, y, Tokens(x, y))); changed > 40*edits {
			t.Fatalf("%d edits in %d bytes changed %d", edits, len(a), changed)
		}
	}
}

func TestShiftedTableStaysInPlace(t *testing.T) {
	var a, b []byte
	for i := range uint64(5000) {
		address := 0x400000 + i/3*0x60 + i%3*0x11000
		a, b = binary.LittleEndian.AppendUint64(a, address), binary.LittleEndian.AppendUint64(b, address+0x10)
	}
	hunks := Bytes(a, b)
	apply(t, a, b, hunks)
	for _, h := range hunks {
		if h.A0 != h.B0 || h.A1 != h.B1 {
			t.Fatalf("%+v moves the table", h)
		}
	}
}

func FuzzAlign(f *testing.F) {
	f.Add([]byte("the quick brown fox jumps over the lazy dog"), []byte("a quick brown fox leaps over the lazy dog!"))
	f.Fuzz(func(t *testing.T, a, b []byte) {
		apply(t, a, b, Bytes(a, b))
		x, y := tokensOf(a), tokensOf(b)
		apply(t, x, y, Tokens(x, y))
	})
}
