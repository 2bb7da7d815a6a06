package tree

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func shell(t *testing.T, dir, script string) string {
	t.Helper()
	command := exec.Command("bash", "-ec", script)
	command.Dir = dir
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, output)
	}
	return string(output)
}

// copied copies a folder, and fails unless tar finds the copy equal to it.
func copied(t *testing.T, from string) string {
	t.Helper()
	to := filepath.Join(t.TempDir(), "copy")
	root, err := Scanner{}.Scan(t.Context(), from)
	if err == nil {
		_, err = Copier{}.Copy(t.Context(), root, from, to)
	}
	if err != nil {
		t.Fatal(err)
	}
	const digest = "set -o pipefail; tar --sort=name -c . | cksum"
	if shell(t, from, digest) != shell(t, to, digest) {
		t.Errorf("the copy differs:\n%s", shell(t, to, "ls -lR"))
	}
	return to
}

func TestCopyOfOddFiles(t *testing.T) {
	from := t.TempDir()
	shell(t, from, `mkdir d empty; echo text > d/a; ln d/a hard; ln -s loop loop; ln -s /nowhere dangling; mkfifo fifo
		echo x > $'\xff\n name'; echo y > locked; chmod 400 locked; touch -d 2300-01-01 d/a
		truncate -s 8M sparse; echo middle >> sparse; truncate -s 16M sparse
		name=$(printf %0200d 0); for i in {1..30}; do mkdir $name; cd -P $name; done; echo deep > file`)
	to := copied(t, from)
	if got := shell(t, to, "find sparse -printf %k"); len(got) > 3 {
		t.Errorf("the sparse file takes %s kB", got)
	}
	if got := Head(to, strings.Repeat(strings.Repeat("0", 200)+"/", 30)+"file", 10); got != "deep\n" {
		t.Errorf("the deep file holds %q", got)
	}
	shell(t, to, "ln -s "+from+" outside; chmod 0 d; chmod 500 .")
	if err := Remove(to); err != nil {
		t.Fatal(err)
	}
	shell(t, from, "test -e d/a; test ! -e "+to)
}

func TestCopyOfRandomTrees(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, files := range []int{0, 40, 2*batchSize + 1} {
		from := t.TempDir()
		for i := range files {
			dir := strings.Repeat(fmt.Sprint(random.IntN(3), "/"), max(random.IntN(12)-8, 0))
			if err := WriteFile(filepath.Join(from, dir, fmt.Sprint("f", i)), []byte(strings.Repeat(fmt.Sprint(i), random.IntN(2000)))); err != nil {
				t.Fatal(err)
			}
		}
		copied(t, from)
	}
}

func TestCancelledScanIsAnError(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := (Scanner{}).Scan(ctx, "."); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestWriteAfterATickChangesTheStamp(t *testing.T) {
	dir := t.TempDir()
	var last Stamp
	for range 10 {
		written := os.WriteFile(dir+"/a", nil, 0o600)
		if _, err := AwaitTick(dir); written != nil || err != nil {
			t.Fatal(written, err)
		}
		root, err := Scanner{}.Scan(t.Context(), dir)
		if err != nil || root.Find("a").Stamp == last {
			t.Fatal("the stamp stayed", last, err)
		}
		last = root.Find("a").Stamp
	}
}

func TestMentionAcrossChunks(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	for before := range 12 {
		text := "/x/a /x/a\x00" + strings.Repeat(".", chunkSize-10-before) + "/x/b/c.jar:/y/d"
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if got := Mention(path, []string{"/x/c", "/x/b/c.jar"}); got != "/x/b/c.jar" {
			t.Errorf("%d bytes before a chunk ends, got %q", before, got)
		}
	}
}
