package workspace

import (
	"bytes"
	"math/rand/v2"
	"testing"
)

func TestGatherLosesNothing(t *testing.T) {
	var got, want bytes.Buffer
	pipe, finish, err := gather(&got)
	if err != nil {
		t.Fatal(err)
	}
	random := rand.New(rand.NewPCG(1, 2))
	// More than the pipe holds, in writes of every size.
	for want.Len() < 3<<20 {
		piece := bytes.Repeat([]byte{byte(random.IntN(256))}, 1<<random.IntN(18))
		want.Write(piece)
		if _, err := pipe.Write(piece); err != nil {
			t.Fatal(err)
		}
	}
	if err := finish(); err != nil || !bytes.Equal(got.Bytes(), want.Bytes()) {
		t.Errorf("got %d of %d bytes, and %v", got.Len(), want.Len(), err)
	}
}
