package replay

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/sandrepro/sandrepro/internal/blame/provenance"
	"github.com/sandrepro/sandrepro/internal/tree"
	"github.com/sandrepro/sandrepro/sandbox"
)

// Look is a file's permissions and time. A zero field stays as it is.
type Look struct {
	Mode  fs.FileMode
	MTime time.Time
}

// prepare takes the folders back to the start of the step, as far as the step can tell.
func (r *run) prepare() error {
	files := r.movedInputs()
	maps.Copy(files, r.Files)
	made := r.made()
	for _, seen := range slices.Sorted(maps.Keys(made)) {
		if err := r.put(seen, provenance.File{}); err != nil {
			return err
		}
	}
	for _, id := range r.live {
		folders := []string{r.Graph.Nodes[id].Dir}
		for _, seen := range r.Graph.Accesses(id) {
			folders = append(folders, path.Dir(seen))
		}
		for _, folder := range slices.Compact(folders) {
			if err := r.makeFolder(folder, made); err != nil {
				return err
			}
		}
	}
	r.addEntries(files, made)
	r.addStandIns(files)
	for _, seen := range slices.Sorted(maps.Keys(files)) {
		if err := r.put(seen, files[seen]); err != nil {
			return err
		}
	}
	return r.changeLooks()
}

// made returns the paths that the step created, but for folders that hold the work of a stand-in.
func (r *run) made() map[string]bool {
	made := map[string]bool{}
	for _, id := range r.live {
		for access, seen := range r.Graph.Accesses(id) {
			if access.Made && !strings.HasPrefix(seen, r.Graph.Home+"/.") { // a warm cache is quicker
				made[seen] = true
			}
		}
	}
	for id := range r.StandIns {
		for seen := range UsedPaths(r.Graph, id) {
			if r.Graph.IsFolder(seen) {
				delete(made, seen)
			}
		}
	}
	return made
}

// movedInputs returns the files that the step read and that the build has since moved, or has
// changed or removed in its copy of the source.
func (r *run) movedInputs() map[string]provenance.File {
	g, files := r.Graph, map[string]provenance.File{}
	source := provenance.Build{Real: func(seen string) string {
		if name, ok := tree.Within(g.Dir, seen); ok {
			return filepath.Join(r.Source, name)
		}
		return seen
	}}
	for _, id := range r.live {
		for _, input := range g.Nodes[id].Inputs {
			if !input.IsPipe() && input.Final() != input.At && !g.Under(r.Process, input.Writers[0]) && g.Kept(input.Content) {
				files[input.At] = g.Read(input.Final())
			}
		}
		for _, seen := range g.Nodes[id].Sources {
			if now, owned := g.Owned(seen); owned && (g.At(seen) != nil || !tree.Exists(now)) {
				if file := source.Read(seen); file.Exists {
					files[seen] = file
				}
			}
		}
	}
	return files
}

// addEntries fills the folders that the step listed and that are gone. Only the names are known.
func (r *run) addEntries(files map[string]provenance.File, made map[string]bool) {
	umask := *cmp.Or(r.Machine.Policy.Umask, new(fs.FileMode))
	for _, id := range r.live {
		for _, seen := range r.Graph.Nodes[id].Entries {
			if _, given := files[seen]; !given && !made[seen] && !made[path.Dir(seen)] {
				files[seen] = provenance.File{Exists: true, Mode: 0o666 &^ umask}
				if r.Graph.IsFolder(seen) {
					files[seen] = provenance.Folder()
				}
			}
		}
	}
}

// makeFolder brings back a folder that is gone, unless the step is to make it.
func (r *run) makeFolder(seen string, made map[string]bool) error {
	now, owned := r.Graph.Owned(seen)
	if !owned || tree.Exists(now) {
		return nil
	}
	if err := r.makeFolder(path.Dir(seen), made); err != nil || made[seen] || !tree.Exists(filepath.Dir(now)) {
		return err
	}
	r.touched[seen] = true
	return os.Mkdir(now, 0o755)
}

// reach returns where a path lies, if it is the build's own and no link leads it elsewhere.
func (b *Bench) reach(seen string) (string, bool) {
	now, owned := b.Graph.Owned(seen)
	dir, err := filepath.EvalSymlinks(filepath.Dir(now))
	return now, owned && (err != nil || dir == filepath.Dir(now))
}

// put leaves a file at a path.
func (r *run) put(seen string, file provenance.File) error {
	now, ok := r.reach(seen)
	if !file.Exists && (!ok || !tree.Exists(now)) {
		return nil
	} else if !ok {
		return fmt.Errorf("%s lies outside the build's folders", seen)
	}
	r.touched[seen] = true
	if err := errors.Join(tree.Remove(now), r.makeFolder(path.Dir(seen), nil)); err != nil || !file.Exists {
		return err
	}
	switch file.Mode.Type() {
	case fs.ModeDir:
		return os.Mkdir(now, 0o755)
	case fs.ModeSymlink:
		return os.Symlink(string(file.Data), now)
	}
	trace := r.Graph.Trace
	began := trace.Start.Add(trace.ClockShift + r.Graph.Nodes[r.Process].Began)
	if !r.Steady {
		began = began.Add(r.Machine.Ahead)
	} else if file.Mode &= 0o100; file.Mode != 0 {
		file.Mode = 0o755
	} else {
		file.Mode = 0o644
	}
	// A time from before the build was copied or set by hand, and follows no clock.
	if !file.MTime.IsZero() && file.MTime.Before(trace.Start.Add(-time.Second)) {
		began = file.MTime
	}
	return errors.Join(os.WriteFile(now, file.Data, 0o600), os.Chmod(now, file.Mode.Perm()), os.Chtimes(now, began, began))
}

// addStandIns writes a script for each stand-in.
func (r *run) addStandIns(files map[string]provenance.File) {
	move, runs := r.mover(), map[string]int{}
	for _, id := range slices.Sorted(slices.Values(slices.Concat(r.live, slices.Collect(maps.Keys(r.StandIns))))) {
		n := &r.Graph.Nodes[id]
		line := append([]string{path.Base(n.Program)}, n.Arguments()...)
		key := strings.Join(line, "\x00")
		runs[key]++
		output, replaced := r.StandIns[id]
		if !replaced {
			continue
		}
		printed, script := provenance.NewFile(output.Stdout), "#!/bin/sh\n"
		name := path.Join(r.Graph.Tmp, fmt.Sprintf(".stand-in/%x-%d", printed.Sum[:8], output.ExitCode))
		if len(output.Stdout) > 0 {
			files[name+".out"], script = printed, script+`command -p cat "$0.out"`+"\n"
		}
		program := provenance.NewFile(fmt.Appendf(nil, "%sexit %d\n", script, output.ExitCode))
		program.Mode = 0o755
		files[name] = program
		r.standIns = append(r.standIns, sandbox.StandIn{Of: line, Skip: runs[key] - 1, Program: name})
		// Its caller may or may not give it the paths of this machine.
		moved := slices.Clone(line)
		for i := range moved {
			moved[i] = move(moved[i])
		}
		if !slices.Equal(moved, line) {
			r.standIns = append(r.standIns, sandbox.StandIn{Of: moved, Skip: runs[key] - 1, Program: name})
		}
	}
}

// changeLooks applies Looks to the files that the step read, listed or named.
func (r *run) changeLooks() error {
	if r.Looks == nil {
		return nil
	}
	for _, seen := range r.lookedAt() {
		now, ok := r.reach(seen)
		info, err := os.Lstat(now)
		if !ok || err != nil || info.Mode().Type() == fs.ModeSymlink || r.touched[seen] {
			continue
		}
		look, ok := r.Looks(seen)
		if !ok {
			continue
		}
		r.looks = append(r.looks, formerLook{seen, info})
		if err := os.Chtimes(now, time.Time{}, look.MTime); err != nil {
			return err
		}
		if look.Mode != 0 {
			if err := os.Chmod(now, look.Mode); err != nil {
				return err
			}
		}
	}
	return nil
}

// formerLook is a file as it was before changeLooks.
type formerLook struct {
	seen string
	info fs.FileInfo
}

// restoreLooks undoes changeLooks in place. A copy from the backup would have another inode, and no hard links.
func (r *run) restoreLooks() (err error) {
	for _, was := range slices.Backward(r.looks) {
		now, ok := r.reach(was.seen)
		if is, missing := os.Lstat(now); ok && missing == nil && is.Mode().Type() == was.info.Mode().Type() {
			err = errors.Join(err, os.Chmod(now, was.info.Mode()), os.Chtimes(now, time.Time{}, was.info.ModTime()))
		}
	}
	return err
}

// lookedAt errs on the side of more: a look at a file's mode or time leaves no trace.
func (r *run) lookedAt() (paths []string) {
	for _, id := range r.live {
		n := &r.Graph.Nodes[id]
		for _, arg := range n.Arguments() {
			paths = append(paths, tree.From(n.Dir, arg))
		}
		for access, seen := range r.Graph.Accesses(id) {
			paths = append(paths, seen)
			if access.Kind == sandbox.Listed {
				entries, _ := os.ReadDir(r.Graph.Real(seen)) // it may be gone
				for _, entry := range entries {
					paths = append(paths, path.Join(seen, entry.Name()))
				}
			}
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}
