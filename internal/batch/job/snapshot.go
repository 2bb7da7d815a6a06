package job

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/sandrepro/sandrepro/internal/bounded"
	"github.com/sandrepro/sandrepro/internal/build"
	"github.com/sandrepro/sandrepro/internal/debian"
)

// maxSnapshot keeps a row of the database, and a worker's memory, within reason.
const maxSnapshot = 256 << 20

// files names what belongs to a local subject, relative to its parent folder.
func files(path string) ([]string, error) {
	if info, err := os.Stat(path); err != nil || info.IsDir() {
		return []string{filepath.Base(path) + "/."}, err
	}
	return debian.FilesBeside(path)
}

// Snapshot packs a local subject for a worker on another machine.
func Snapshot(ctx context.Context, subject Subject) ([]byte, error) {
	names, err := files(string(subject))
	if err != nil {
		return nil, err
	}
	args := []string{"tar", "--create", "--gzip", "--directory", filepath.Dir(string(subject))}
	if !strings.HasSuffix(names[0], "/.") {
		// An upstream tarball is often a link into a shared folder.
		args = append(args, "--dereference")
	}
	for _, name := range names {
		args = append(args, "./"+name)
	}
	packed := &bounded.Buffer{Limit: maxSnapshot}
	err = build.Watch{}.OnHost(ctx, "packing of "+string(subject), build.Program{Args: args, Env: []string{"PATH=" + os.Getenv("PATH")}, Stdout: packed})
	if packed.Full {
		return nil, fmt.Errorf("%s packs to over %d MiB, too much to pass on through the database: give its git URL or deb:NAME", subject, maxSnapshot>>20)
	}
	if failure := build.Exited(err); failure != nil {
		return nil, fmt.Errorf("cannot pack %s: %q", subject, failure.Log)
	}
	return packed.Data, err
}

// unpack returns the subject's path in folder.
func (j Job) unpack(ctx context.Context, folder string) (string, error) {
	return filepath.Join(folder, filepath.Base(string(j.Subject))), build.Watch{}.OnHost(ctx, "unpacking of the source", build.Program{
		Args:    []string{"tar", "--extract", "--gzip", "--no-same-owner", "--preserve-permissions", "--directory", folder},
		Prepare: func(tar *exec.Cmd) { tar.Stdin = bytes.NewReader(j.Snapshot) },
	})
}
