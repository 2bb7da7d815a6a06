package workspace

import (
	"errors"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/sandrepro/sandrepro/sandbox"
)

func TestBuildsShareAPathAndNoFiles(t *testing.T) {
	for _, mounts := range []bool{false, sandbox.Probe().Mounts} {
		w := open(t, Options{Source: made(t, "touch a"), Mounts: mounts})
		var group sync.WaitGroup
		for range 3 {
			b := newCopy(t, w, usualLayout(w))
			group.Go(func() {
				got := run(t, b, "mkdir mine ~/mine; sleep 0.02; pwd -P; echo $HOME")
				wantWords(t, strings.Fields(got), b.Seen.Tree+" "+b.Seen.Home)
				wantWords(t, b.written(), "mine")
			})
		}
		group.Wait()
	}
}

func TestRecordedPathWithoutMounts(t *testing.T) {
	t.Setenv("TMPDIR", "/tmp")
	host := made(t, "mkdir empty taken; touch taken/file")
	w, err := Open(t.Context(), Options{Source: made(t, "touch a")})
	if err != nil {
		t.Fatal(err)
	}
	layout := usualLayout(w)
	for _, parent := range []string{"/new/deep", "/empty"} {
		layout.Tree = host + parent + "/tree"
		b := newCopy(t, w, layout)
		wantWords(t, []string{run(t, b, "touch ../x.deb; pwd -P")}, layout.Tree)
		wantWords(t, b.written(), "../x.deb")
	}
	layout.Tree = host + "/taken/tree"
	if _, err := newCopy(t, w, layout).Run(t.Context(), sandbox.Policy{}, sandbox.Command{Args: []string{"true"}}); !errors.Is(err, ErrPath) {
		t.Errorf("a folder in use gave %v", err)
	}
	layout.Tree = "/nonexistent/parent/tree"
	if _, err := w.NewCopy(t.Context(), layout); !errors.Is(err, ErrPath) {
		t.Errorf("a path outside the places for builds gave %v", err)
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	wantWords(t, strings.Fields(shell(t, host, "find * | sort")), "empty taken taken/file")
	if _, err := os.Stat(w.Dir()); err == nil {
		t.Error("the scratch space is still there")
	}
}
