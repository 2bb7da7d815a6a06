package verify

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"context"
	"debug/buildinfo"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/sandrepro/sandrepro/internal/workspace/checkout"
	"github.com/sandrepro/sandrepro/report"
	"github.com/sandrepro/sandrepro/variations"
)

// Past these, an archive is looked into no further. What it holds there is learned from the first build's diff, or not at all.
const (
	maxProgram  = 256 << 20
	maxUnpacked = 4 << 30
)

// records is what the published files say outright of their build.
type records struct {
	// epoch is SOURCE_DATE_EPOCH, and env the other variables.
	epoch time.Time
	env   []string
	// revision is the commit to check out, if the source is at another.
	revision string
}

func (j *job) take(name, value string) {
	j.report.Verification.Taken = append(j.report.Verification.Taken, report.Taken{Name: name, Value: value})
}

func (j *job) readRecords(ctx context.Context) (r records) {
	var newest time.Time
	var programs []goProgram
	for _, file := range j.published {
		walk(file.path, func(info fs.FileInfo, packed bool, content func() io.ReaderAt) {
			if packed && info.ModTime().After(newest) {
				newest = info.ModTime()
			}
			if !packed || info.Mode().IsRegular() && (info.Mode()&0o100 != 0 || strings.HasSuffix(info.Name(), ".exe")) && info.Size() < maxProgram {
				program := content()
				if built, err := buildinfo.Read(program); err == nil {
					programs = append(programs, readGoProgram(built, program))
				}
			}
		})
	}
	source, _ := filepath.Abs(j.Source)
	repository := checkout.Find(source, j.Env)
	var head checkout.Commit
	if repository != nil {
		head = repository.Head(ctx)
	}
	switch seconds, err := strconv.ParseInt(variations.Env(j.Env).Get("SOURCE_DATE_EPOCH"), 10, 64); {
	case err == nil:
		r.epoch = time.Unix(seconds, 0)
	case newest.Year() >= 1990 && newest.Year() < 2100: // an earlier one is a tool's own constant
		r.epoch = newest
		j.take("SOURCE_DATE_EPOCH", newest.UTC().Format(time.RFC3339))
	default:
		r.epoch = head.Time
	}
	var revision string
	r.env, revision = sharedSettings(programs)
	for _, entry := range r.env {
		name, value, _ := strings.Cut(entry, "=")
		j.take(name, value)
	}
	switch {
	case revision == "" || revision == head.ID:
	// Whoever published the file must not choose code that the user has never had.
	case repository != nil && repository.Precedes(ctx, revision):
		r.revision = revision
		j.take("revision", revision)
	default:
		j.note("the published program was built from the revision " + revision + ", which is not in the source's history: check that out")
	}
	return r
}

// walk visits a file and, if that is a zip or a tar, each of its members. What cannot be read is passed over.
func walk(name string, visit func(info fs.FileInfo, packed bool, content func() io.ReaderAt)) {
	file, err := os.Open(name)
	if err != nil {
		return
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return
	}
	visit(info, false, func() io.ReaderAt { return file })
	whole := func(r io.Reader) io.ReaderAt {
		data, _ := io.ReadAll(io.LimitReader(r, maxProgram))
		return bytes.NewReader(data)
	}
	if archive, _ := zip.NewReader(file, info.Size()); archive != nil {
		for _, member := range archive.File {
			visit(member.FileInfo(), true, func() io.ReaderAt {
				if content, err := member.Open(); err == nil {
					return whole(content)
				}
				return bytes.NewReader(nil)
			})
		}
		return
	}
	var stream io.Reader = io.NewSectionReader(file, 0, info.Size())
	if unpacked, err := gzip.NewReader(file); err == nil {
		stream = io.LimitReader(unpacked, maxUnpacked)
	}
	archive := tar.NewReader(stream)
	for member, err := archive.Next(); err == nil; member, err = archive.Next() {
		visit(member.FileInfo(), true, func() io.ReaderAt { return whole(archive) })
	}
}
