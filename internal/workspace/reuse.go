package workspace

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/gob"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/sandrepro/sandrepro/internal/cache"
	"github.com/sandrepro/sandrepro/internal/toolchain"
	"github.com/sandrepro/sandrepro/internal/tree"
	"github.com/sandrepro/sandrepro/internal/workspace/scratch"
	"github.com/sandrepro/sandrepro/sandbox"
	"github.com/sandrepro/sandrepro/variations"
)

// preparation is what a run of the prepare command did, and what that depended on. It labels
// the folder that the run left. It holds no argument or variable, which may be secret.
type preparation struct {
	// Clock is that of the copy, and Trace has the run's times and programs.
	Clock time.Time
	Trace sandbox.Trace
	// Made, Removed, Fetched and Uses have paths relative to the tree's top. A new folder stands for all in it.
	Made, Removed []string
	Fetched       map[string]bool
	Uses          map[string]string
	// Outside lists the other files that it depended on.
	Outside []string
	// Inputs is the [Copy.digest] of all that.
	Inputs string
}

// shelve returns a lasting folder for the prepare command, or nil if what it does cannot be
// repeated from there: it may write elsewhere, or it runs in another system.
func (w *Workspace) shelve(policy sandbox.Policy, command sandbox.Command) *scratch.Shelved {
	if len(policy.Writable) > 0 || policy.Root != "" {
		return nil
	}
	folder, err := cache.Folder(w.source.top)
	if err != nil {
		return nil
	}
	name := sha256.Sum256(fmt.Appendf(nil, "%q %q %q", filepath.Base(w.source.top), w.source.prefix, command.Args))
	return scratch.Take(filepath.Join(folder, "prepared"), fmt.Sprintf("%x", name[:4]))
}

// usersFolders lists the folders in the root that are not the system's, so that reads there can be traced.
func usersFolders() []string {
	folders, _ := filepath.Glob("/*")
	return slices.DeleteFunc(folders, func(folder string) bool {
		return !tree.Reachable(folder+"/.") || strings.HasPrefix(folder, "/lib") ||
			slices.Contains([]string{"/usr", "/bin", "/sbin", "/etc", "/var", "/run", "/tmp", "/dev", "/proc", "/sys"}, folder)
	})
}

// describe sums up the run of the prepare command, and tells whether all that it depended on is known.
func (c *Copy) describe() (p preparation, repeatable bool) {
	p = preparation{Clock: c.layout.Clock, Trace: sandbox.Trace{Start: c.trace.Start, End: c.trace.End}, Fetched: map[string]bool{}, Uses: c.uses()}
	isFetched, made := findFetched(c.trace), map[string]bool{}
	for relative := range c.made {
		name := path.Join(c.source.prefix, relative)
		if isFetched(path.Join(c.layout.Tree, name)) {
			p.Fetched[name] = true
		}
		for dir := path.Dir(name); filepath.IsLocal(dir) && !c.source.root.Find(dir).IsDir(); dir = path.Dir(dir) {
			name = dir
		}
		made[name] = true
	}
	for relative, how := range c.altered {
		if name := path.Join(c.source.prefix, relative); how == removed {
			p.Removed = append(p.Removed, name)
		} else if how == flipped {
			made[name] = true
		}
	}
	programs := map[string]bool{}
	for _, process := range c.trace.Processes {
		if !programs[process.Program] {
			p.Trace.Processes, programs[process.Program] = append(p.Trace.Processes, sandbox.Process{Program: process.Program}), true
		}
	}
	p.Made = slices.Sorted(maps.Keys(made))
	p.Outside, repeatable = c.dependedOn()
	return p, repeatable && len(c.copied.Changed) == 0
}

// dependedOn lists what the run read, ran, named or missed outside its tree. It fails if the run
// used the source's history, or a folder in which reads are not traced.
func (c *Copy) dependedOn() (files []string, known bool) {
	files = slices.Concat(slices.Collect(maps.Keys(c.accessed(isRead))), c.trace.Missing, c.home.Originals(), []string{"/var/lib/dpkg/status"})
	for dir := range c.source.repositories {
		if slices.ContainsFunc(c.trace.Files, func(file string) bool { return isBelowAny(file, path.Join(c.layout.Tree, dir, ".git")) }) {
			return nil, false
		}
	}
	for _, process := range c.trace.Processes {
		files = append(files, process.Program)
		for _, arg := range process.Args {
			if at := strings.IndexByte(arg, '/'); at == 0 || at > 0 && strings.ContainsRune("=:", rune(arg[at-1])) {
				file := path.Clean(arg[at:])
				if hiddenBySandbox([]string{file}) != nil && tree.Reachable(file+"/.") && !isBelowAny(file, c.slot) {
					return nil, false
				} else if tree.Reachable(file) {
					files = append(files, file)
				}
			}
		}
	}
	// A folder's time tells of a file that is new beside one that was read. These change for other reasons.
	busy := append(sandbox.PrivateFolders(), "/", variations.Env(c.workspace.options.Env).Get("HOME"))
	for file := range c.accessed(isRead) {
		if !isBelowAny(file, c.slot) {
			files = append(files, path.Dir(file))
		}
	}
	files = slices.DeleteFunc(files, func(file string) bool {
		return !path.IsAbs(file) || slices.Contains(busy, file) || isBelowAny(file+"/", "/dev", "/proc", "/sys") ||
			isBelowAny(c.slot+"/", file) || isBelowAny(file, c.slot) && !isBelowAny(file, c.Seen.Home)
	})
	return slices.Compact(slices.Sorted(slices.Values(files))), true
}

// digest sums what a preparation depends on, as it is now: the command and what it saw, the name of
// every file of the source, the content of those that it used or changed, and the times of the others.
func (c *Copy) digest(p preparation, policy sandbox.Policy, command sandbox.Command) string {
	sum := sha256.New()
	env := slices.DeleteFunc(slices.Clone(command.Env), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains([]string{"_", "PWD", "OLDPWD", "SHLVL"}, name)
	})
	fmt.Fprintf(sum, "%q %q %q %q\n", command.Args, slices.Sorted(slices.Values(env)), policy.Name, policy.Uname)
	ranMake := slices.ContainsFunc(p.Trace.Processes, func(p sandbox.Process) bool { return toolchain.Is(p.Program, toolchain.Incremental) })
	for name, node := range c.source.root.All() {
		target, _ := os.Readlink(filepath.Join(c.source.top, name))
		fmt.Fprintf(sum, "%q %o %q %v\n", name, node.Mode, target, node.IsFile() && node.Size == 0)
		_, used := p.Uses[name]
		_, changed := slices.BinarySearch(p.Made, name)
		if node.IsFile() && (ranMake || (used || changed) && node.Marks&fresh == 0) {
			fmt.Fprintln(sum, node.MTime.UnixNano())
		}
		if node.IsFile() && (used || changed) {
			fmt.Fprintln(sum, contentOf(filepath.Join(c.source.top, name), node.MTime))
		}
	}
	for _, file := range p.Outside {
		if info, err := os.Stat(file); err == nil {
			fmt.Fprintf(sum, "%q %d %d\n", file, info.Size(), info.ModTime().UnixNano())
		}
	}
	return string(sum.Sum(nil))
}

// contentOf is a file's digest, or something that never comes again if it has changed since it was listed.
func contentOf(name string, listed time.Time) string {
	digest, err := tree.Digest(name)
	if info, _ := os.Stat(name); err != nil || info == nil || !info.ModTime().Equal(listed) {
		return time.Now().String()
	}
	return digest
}

// recall returns the preparation on a label, if nothing that it depended on has changed.
func (c *Copy) recall(label []byte, policy sandbox.Policy, command sandbox.Command) (p preparation, valid bool) {
	return p, gob.NewDecoder(bytes.NewReader(label)).Decode(&p) == nil && p.Inputs == c.digest(p, policy, command)
}

// restore makes the tree what the command would leave of today's source: a new copy, into which what it made is moved.
func (c *Copy) restore(ctx context.Context, p preparation) error {
	parent := filepath.Dir(c.layout.Tree)
	old := filepath.Join(parent+"-old", filepath.Base(c.layout.Tree))
	// What it made must stay newer than the checkout.
	c.layout.Clock, c.trace = p.Clock, &p.Trace
	if err := errors.Join(c.choosePaths(), os.Rename(parent, parent+"-old")); err != nil {
		return err
	}
	err := c.copySource(ctx)
	for _, name := range slices.Concat(p.Removed, p.Made) {
		err = errors.Join(err, tree.Remove(filepath.Join(c.layout.Tree, name)))
	}
	for _, name := range p.Made {
		to := filepath.Join(c.layout.Tree, name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(to), 0o755), os.Rename(filepath.Join(old, name), to))
	}
	if err := errors.Join(err, tree.Remove(parent+"-old"), c.findOutput(ctx)); err != nil {
		return err
	}
	c.uses = func() map[string]string { return p.Uses }
	return nil
}

// remember keeps the folder of a preparation for later checks, unless it is too large.
func (c *Copy) remember(ctx context.Context, shelved *scratch.Shelved, p preparation) {
	root, err := tree.Scanner{Forgive: true}.Scan(ctx, shelved.Dir)
	var label bytes.Buffer
	if err != nil || gob.NewEncoder(&label).Encode(p) != nil {
		return
	}
	var size int64
	for _, node := range root.All() {
		size += node.Size
	}
	if size <= scratch.FolderLimit {
		shelved.Keep(label.Bytes(), p.Trace.Start)
	}
}
