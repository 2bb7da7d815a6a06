package main

import (
	"archive/tar"
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/sync/errgroup"
)

// measureScale times large archives against gzip, and a large folder.
func (b bench) measureScale() error {
	fmt.Println("| input | sandrepro | CPU | peak memory | gzip -d of one | CPU | ratio |\n|---|---|---|---|---|---|---|")
	for _, shape := range []struct{ members, size int }{{20_000, 1 << 10}, {200_000, 1 << 10}, {4800, 1 << 20}, {4, 1200 << 20}} {
		if err := b.measureArchive(shape.members, shape.size); err != nil {
			return err
		}
	}
	const script = `mkdir a b; for side in a b; do seq 10000 | awk -v side=$side '{ f = side "/" $1; print $1 " built on host " side >f; close(f) }'; done`
	if err := runScript(b.scratch, script); err != nil {
		return err
	}
	own, err := b.fastest(1, b.program, "diff", filepath.Join(b.scratch, "a"), filepath.Join(b.scratch, "b"))
	if err == nil {
		fmt.Printf("| folders of 10000 files, all different | %.2f s | %.2f s | %d MB | | | |\n", own.seconds, own.cpu, own.megabytes)
	}
	return err
}

func (b bench) measureArchive(members, size int) error {
	first, second := filepath.Join(b.scratch, "a.tar.gz"), filepath.Join(b.scratch, "b.tar.gz")
	var group errgroup.Group
	group.Go(func() error { return writeArchive(first, members, size, "\nhost=alder\n") })
	group.Go(func() error { return writeArchive(second, members, size, "\nhost=birch\n") })
	if err := group.Wait(); err != nil {
		return err
	}
	info, err := os.Stat(first)
	if err != nil {
		return err
	}
	own, err := b.fastest(1, b.program, "diff", first, second)
	if err != nil {
		return err
	}
	if !bytes.Contains(own.output, []byte("host=birch")) {
		return fmt.Errorf("the report lacks the change:\n%s", own.output)
	}
	floor, err := b.fastest(0, "sh", "-c", `gzip -dc "$0" >/dev/null`, first)
	if err == nil {
		fmt.Printf("| tar.gz of %d MB, %d members | %.2f s | %.2f s | %d MB | %.2f s | %.2f s | %.2f |\n",
			info.Size()/1e6, members, own.seconds, own.cpu, own.megabytes, floor.seconds, floor.cpu, own.seconds/floor.seconds)
	}
	return err
}

// writeArchive writes members cut from this program's own code, which packs
// as binaries do, with a stamp in the middle of the middle one.
func writeArchive(path string, members, size int, stamp string) error {
	code, err := os.ReadFile("/proc/self/exe")
	if err != nil {
		return err
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	defer file.Close()
	out := &packer{file: file, stream: gzip.NewWriter(file), common: code[:1<<20]}
	archive := tar.NewWriter(out)
	step := min(size, len(out.common))
	for i := range members {
		if err := archive.WriteHeader(&tar.Header{Name: fmt.Sprintf("data/%d", i), Mode: 0o644, Size: int64(size)}); err != nil {
			return err
		}
		for n := range size / step {
			chunk := out.common[i*step%len(out.common):][:step]
			if i == members/2 && n == size/step/2 {
				chunk = append([]byte(stamp), chunk[len(stamp):]...)
			}
			if _, err := archive.Write(chunk); err != nil {
				return err
			}
		}
	}
	return errors.Join(archive.Close(), out.stream.Close(), file.Close())
}

// packer writes gzip. It packs the common megabyte only once, and repeats that
// as a stream of its own, which saves minutes and is as much work to decode.
type packer struct {
	file   *os.File
	stream *gzip.Writer
	common []byte
	packed bytes.Buffer
}

func (p *packer) Write(data []byte) (int, error) {
	if !bytes.Equal(data, p.common) {
		return p.stream.Write(data)
	}
	if p.packed.Len() == 0 {
		once := gzip.NewWriter(&p.packed)
		if _, err := once.Write(data); errors.Join(err, once.Close()) != nil {
			return 0, errors.New("cannot pack in memory")
		}
	}
	if err := p.stream.Close(); err != nil {
		return 0, err
	}
	p.stream.Reset(p.file)
	_, err := p.file.Write(p.packed.Bytes())
	return len(data), err
}
