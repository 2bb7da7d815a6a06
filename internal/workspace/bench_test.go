package workspace

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/internal/workspace/tree"
)

// BenchmarkLargeSource times all that a check does to files, for a source of 10 kB
// files, against two `cp -a` at once, alone and with their `rm -rf`.
func BenchmarkLargeSource(b *testing.B) {
	for _, files := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(files), func(b *testing.B) {
			dir := b.TempDir()
			random, content := rand.New(rand.NewPCG(1, 2)), make([]byte, 1<<20)
			for i := range files {
				size := min(len(content), int(random.ExpFloat64()*10_000))
				if err := tree.WriteFile(filepath.Join(dir, fmt.Sprintf("src/%d/%d/%d.c", i/2500, i/50%50, i%50)), content[:size]); err != nil {
					b.Fatal(err)
				}
			}
			timed := func(work func()) float64 {
				start := time.Now()
				work()
				return time.Since(start).Seconds()
			}
			var copying, removing, ours float64
			for b.Loop() {
				unix.Sync()
				copying += timed(func() { shell(b, dir, "cp -a src a & cp -a src b; wait") })
				removing += timed(func() { shell(b, dir, "rm -rf a & rm -rf b; wait") })
				unix.Sync()
				ours += timed(func() { buildTwice(b, dir+"/src") })
			}
			b.ReportMetric(ours/copying, "x-cp")
			b.ReportMetric(ours/(copying+removing), "x-cp-and-rm")
		})
	}
}

func buildTwice(b *testing.B, source string) {
	w := open(b, Options{Source: source})
	var group errgroup.Group
	builds := make([]*Build, 2)
	for i := range builds {
		group.Go(func() (err error) {
			layout := Layout{Tree: fmt.Sprint(w.Dir(), "/", i, "/tree"), Home: fmt.Sprint(w.Dir(), "/home", i)}
			if builds[i], err = w.NewBuild(b.Context(), layout); err == nil {
				run(b, builds[i], "echo > out")
			}
			return err
		})
	}
	wantError(b, group.Wait(), "")
	_, err := w.Artifacts(builds...)
	wantError(b, err, "")
	wantError(b, w.Close(), "")
}
