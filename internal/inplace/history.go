package inplace

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/sandrepro/sandrepro/internal/cache"
	"github.com/sandrepro/sandrepro/internal/tree"
	"github.com/sandrepro/sandrepro/sandbox"
)

// history is what earlier runs with a set clock have read and written, starting in a folder.
//
// Every such run begins at one instant, with all files dated just before. But what a
// run leaves may bear that clock's times, as ninja's log and Python's bytecode do, and a
// file that is edited later would seem no newer. So while such output is still there, an
// edit moves the start of the clock past the end of the runs that made it.
type history struct {
	// Delay is added to the start of the clock, and End is the latest that it has read since.
	Delay, End time.Duration
	// Edited is the file that last caused a delay.
	Edited string
	// Files goes by the path below the folder, or by the absolute one.
	Files map[string]usedFile

	dir string
}

type usedFile struct {
	Read, Written bool
	Size, MTime   int64
	// Digest, for one that was read, tells an edit from a touch.
	Digest string `json:",omitzero"`
}

func historyPath(dir string) (string, error) {
	folder, err := cache.Folder(dir)
	return filepath.Join(folder, fmt.Sprintf("pinned-%.12x.json", sha256.Sum256([]byte(dir)))), err
}

// loadHistory returns the folder's history, brought up to date with what has become of its files.
func loadHistory(dir string) *history {
	h := &history{dir: dir}
	path, _ := historyPath(dir)  // save reports that
	text, _ := os.ReadFile(path) // Most folders have none.
	if json.Unmarshal(text, h) != nil {
		h.Files = nil
	}
	var edited string
	var hasOutput bool
	for name, was := range h.Files {
		now, exists := h.look(name, was)
		if !exists {
			delete(h.Files, name)
			continue
		}
		if now.Digest != was.Digest {
			edited = max(edited, name)
		}
		now.Written = was.Written && now.MTime == was.MTime
		h.Files[name], hasOutput = now, hasOutput || now.Written
	}
	switch {
	case !hasOutput:
		return &history{dir: dir, Files: map[string]usedFile{}}
	case edited != "":
		// Files are dated in the second before the start, which must be a new second, and after End.
		h.Delay, h.Edited = h.End.Truncate(time.Second)+2*time.Second, edited
		h.End = h.Delay
	}
	return h
}

// look returns a file's entry as it is now, and whether it is a regular file.
func (h *history) look(name string, f usedFile) (usedFile, bool) {
	path := tree.From(h.dir, name)
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return f, false
	}
	if f.Size != info.Size() || f.MTime != info.ModTime().UnixNano() {
		f.Size, f.MTime, f.Digest = info.Size(), info.ModTime().UnixNano(), ""
	}
	if f.Read && f.Digest == "" {
		f.Digest, _ = tree.Digest(path) // What cannot be read counts as edited.
	}
	return f, true
}

// save adds a run, which saw the folder at the path seen, and could write in other folders too.
func (h *history) save(trace *sandbox.Trace, seen string, writable []string) error {
	h.End = max(h.End, h.Delay+trace.End.Sub(trace.Start)+tick)
	var others []string
	for _, folder := range writable {
		if folder, err := tree.Resolve(folder); err == nil {
			others = append(others, folder)
		}
	}
	used := map[string]usedFile{}
	for _, process := range trace.Processes {
		for _, access := range process.Accesses {
			if name := nameOf(trace.Files[access.File], seen, others); name != "" {
				f, known := used[name]
				if !known {
					f = h.Files[name]
				}
				if access.Kind == sandbox.Read {
					f.Read = true
				} else {
					f.Written, f.Digest = true, ""
				}
				used[name] = f
			}
		}
	}
	for name, f := range used {
		if f, exists := h.look(name, f); exists {
			h.Files[name] = f
		}
	}
	path, err := historyPath(h.dir)
	if err != nil {
		return err
	}
	text, _ := json.Marshal(h) // It is plain data.
	// Another run may be reading it.
	draft := fmt.Sprint(path, ".", os.Getpid())
	return errors.Join(os.WriteFile(draft, text, 0o600), os.Rename(draft, path))
}

// nameOf returns a file's key in the history, or "" for one outside the run's folders.
func nameOf(file, seen string, others []string) string {
	if name, inside := tree.Below(seen, file); inside {
		return strings.TrimPrefix(name, "/")
	}
	for _, folder := range others {
		if _, inside := tree.Below(folder, file); inside {
			return file
		}
	}
	return ""
}

// tick is the most by which the clock that dates files lags, and so by which a pinned one is ahead of its run.
const tick = 10 * time.Millisecond
