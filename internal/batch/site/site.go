// Package site writes the results of a batch as static pages, which work from a web server or from a folder.
package site

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/sandrepro/sandrepro/internal/tree"
	"github.com/sandrepro/sandrepro/report"
)

// Package is a subject with its latest result. Report is nil before the first.
type Package struct {
	Name       string
	Report     *report.Report
	Log, Patch []byte
}

// Result is a verdict that a subject once got.
type Result struct {
	Name     string
	Finished time.Time
	Verdict  report.Verdict
}

const (
	// mark is a file by which a site is told from a folder of the user's.
	mark          = ".sandrepro-site"
	packageFolder = "packages"
	listFolder    = "lists"
)

// Write writes a site into a folder that is new, empty or holds one already. The
// history is in the order of time, and packages calls its argument with each package.
func Write(folder string, history []Result, packages func(func(Package) error) error) error {
	if entries, _ := os.ReadDir(folder); len(entries) > 0 && !tree.Exists(filepath.Join(folder, mark)) {
		return fmt.Errorf("%s is not empty, and holds no site to replace: name a new folder", folder)
	}
	for _, name := range []string{packageFolder, listFolder} {
		if err := os.MkdirAll(filepath.Join(folder, name), 0o777); err != nil {
			return err
		}
	}
	if err := os.WriteFile(filepath.Join(folder, mark), nil, 0o666); err != nil {
		return err
	}
	var entries []*entry
	// One report at a time is read, so that memory does not grow with their size.
	err := writeFile(filepath.Join(folder, "reports.jsonl.gz"), func(w io.Writer) error {
		reports := gzip.NewWriter(w)
		writers, failed := errgroup.WithContext(context.Background())
		writers.SetLimit(runtime.GOMAXPROCS(0))
		err := packages(func(p Package) error {
			e := newEntry(p)
			if entries = append(entries, e); p.Report == nil {
				return nil
			}
			writers.Go(func() error { return writePackage(filepath.Join(folder, e.Page), p) })
			return cmp.Or(writeLine(reports, p), failed.Err())
		})
		return cmp.Or(writers.Wait(), err, reports.Close())
	})
	if err != nil {
		return err
	}
	return summarize(entries, history).write(folder)
}

// fileName is a name that is safe in a path and a URL, and is another for each text.
func fileName(text string) string {
	words := strings.FieldsFunc(strings.ToLower(text), func(c rune) bool { return (c < 'a' || c > 'z') && (c < '0' || c > '9') })
	plain := strings.Join(words, "-")
	return fmt.Sprintf("%s-%.6x", cmp.Or(strings.TrimLeft(plain[max(0, len(plain)-48):], "-"), "x"), sha256.Sum256([]byte(text)))
}

func writePackage(page string, p Package) error {
	site := report.Site{Stylesheet: "../report.css", Links: []report.Link{{Text: "all packages", URL: "../index.html"}}}
	for _, file := range []struct {
		label, suffix string
		data          []byte
	}{{"log", ".log.txt", p.Log}, {"patch", ".patch.txt", p.Patch}} {
		// As .txt, no server or browser takes what a build wrote for a page.
		path := strings.TrimSuffix(page, ".html") + file.suffix
		if len(file.data) == 0 {
			if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
			continue
		}
		if err := os.WriteFile(path, file.data, 0o666); err != nil {
			return err
		}
		site.Links = append(site.Links, report.Link{Text: file.label, URL: filepath.Base(path)})
	}
	return writeFile(page, func(w io.Writer) error { return site.HTML(w, p.Report) })
}

func writeLine(w io.Writer, p Package) error {
	var encoded bytes.Buffer
	if err := report.JSON(&encoded, p.Report); err != nil {
		return err
	}
	return json.NewEncoder(w).Encode(struct {
		Name   string          `json:"name"`
		Report json.RawMessage `json:"report"`
	}{p.Name, encoded.Bytes()})
}

func writeFile(path string, write func(io.Writer) error) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	buffer := bufio.NewWriterSize(file, 16<<10)
	return errors.Join(write(buffer), buffer.Flush(), file.Close())
}
