package view

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/sandbox/internal/confine"
	"github.com/sandrepro/sandrepro/sandbox/internal/strict"
	"github.com/sandrepro/sandrepro/sandbox/spec"
)

// mount makes the view by mounts. Every source is taken hold of before any path is covered.
func (v *View) mount(policy spec.Policy, fakeFiles func() Files) error {
	var system []spec.Bind
	if policy.Root != "" {
		system = []spec.Bind{{From: policy.Root, To: "/"}, {From: "/dev", To: "/dev"}, {From: "/proc", To: "/proc"}, {From: "/sys", To: "/sys"}}
	}
	binds := v.binds(policy)
	var trees []confine.Tree
	for _, bind := range slices.Concat(system, binds) {
		tree, err := confine.Detach(bind.From)
		if err != nil {
			return err
		}
		trees = append(trees, tree)
	}
	kept := map[string]confine.Tree{}
	for dir := range v.private {
		if policy.Private == "" {
			break
		}
		var err error
		if kept[dir], err = confine.Detach(policy.Private + dir); err != nil {
			return err
		}
	}
	var mounts confine.Mounts
	if err := attach(&mounts, system, trees); err != nil {
		return err
	}
	v.separate(&mounts, policy, "/usr", "/etc")
	for dir := range v.private {
		if err := attachTemporary(&mounts, kept, dir); err != nil {
			return err
		}
		v.Temporary = append(v.Temporary, dir)
	}
	if err := attach(&mounts, binds, trees[len(system):]); err != nil {
		return err
	}
	v.separate(&mounts, policy, plainFolders(policy.System)...)
	if err := mountLinks(&mounts, linksOf(policy)); err != nil {
		return err
	}
	if !policy.Nesting {
		return mountFiles(&mounts, fakeFiles())
	}
	v.Faked = fakeFiles()
	return v.seal(&mounts)
}

// seal fakes the files, and makes all read-only but the command's own folders. Root's devices
// are closed too. A namespace that the command makes gets those flags locked.
func (v *View) seal(mounts *confine.Mounts) error {
	wholeProc, err := confine.Detach("/proc")
	if err := cmp.Or(err, mountFiles(mounts, v.Faked), mounts.AttachTerminals()); err != nil {
		return err
	}
	var (
		open  Folders
		trees []confine.Tree
	)
	// /proc takes the maps of ids.
	for _, path := range slices.Sorted(slices.Values(slices.Concat(v.Writable, v.Temporary, WritableDevices(), Folders{"/proc"}))) {
		if !open.Contain(path) && strict.Exists(path) {
			tree, err := confine.Detach(path)
			if err != nil {
				return err
			}
			open, trees = append(open, path), append(trees, tree)
		}
	}
	if err := confine.SealAll(); err != nil {
		return err
	}
	settings, err := confine.Detach("/proc/sys")
	if err != nil {
		return err
	}
	// The kernel mounts a new /proc only in a namespace that has one with nothing covered. It need not be in sight.
	open, trees = append(open, "/proc/sys/fs", "/proc/sys"), append(trees, wholeProc, settings)
	for i, path := range open {
		err := mounts.Attach(trees[i], path)
		if err == nil && path != "/dev/pts" && WritableDevices().Contain(path) {
			err = confine.SetReadOnly(path) // which guards a device's mode, and leaves it writable
		}
		if err != nil {
			return err
		}
	}
	v.outer = ReadMounts(os.Getpid(), "/", nil)
	return nil
}

func attachTemporary(mounts *confine.Mounts, kept map[string]confine.Tree, dir string) error {
	if tree, ok := kept[dir]; ok {
		return mounts.AttachOwn(tree, dir)
	}
	return mounts.AttachTmpfs(dir, "1777")
}

// separate makes each of the system's folders a mount of its own, by which a detour knows its files.
func (v *View) separate(mounts *confine.Mounts, policy spec.Policy, dirs ...string) {
	if v.Plain.Starts == nil || policy.TimeStart.IsZero() {
		return
	}
	for _, dir := range dirs {
		if id := mounts.Separate(dir); id != 0 {
			v.Plain.Mounts = append(v.Plain.Mounts, id)
		}
	}
}

// binds lists the mounts that the policy's paths need, parents first. A rename
// cannot cross from one mount to another, so no more are made than must be. What is
// shown in a private folder must be a read-only mount, since Landlock's leave to
// write in that folder reaches all below it.
func (v *View) binds(policy spec.Policy) []spec.Bind {
	paths := slices.Clone(v.shown)
	if policy.Root != "" {
		paths = append(paths, policy.Readable...)
	}
	for _, path := range policy.Writable {
		if policy.Root != "" || v.shown.Contain(path) {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	var binds []spec.Bind
	covered := map[bool]Folders{}
	for _, path := range paths {
		if readOnly := !Folders(policy.Writable).Contain(path); !covered[readOnly].Contain(path) {
			covered[readOnly] = append(covered[readOnly], path)
			binds = append(binds, spec.Bind{From: path, To: path, ReadOnly: readOnly})
		}
	}
	binds = append(binds, policy.Binds...)
	slices.SortStableFunc(binds, func(a, b spec.Bind) int { return strings.Compare(a.To, b.To) })
	return binds
}

func attach(mounts *confine.Mounts, binds []spec.Bind, trees []confine.Tree) error {
	for i, bind := range binds {
		err := mounts.Attach(trees[i], bind.To)
		if err == nil && bind.ReadOnly {
			err = confine.SetReadOnly(bind.To)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func mountFiles(mounts *confine.Mounts, files Files) error {
	if len(files) == 0 {
		return nil
	}
	trees, err := mounts.Stage(files.write)
	if err != nil {
		return err
	}
	var binds []spec.Bind
	for _, root := range files.roots() {
		binds = append(binds, spec.Bind{To: root, ReadOnly: true})
	}
	return attach(mounts, binds, trees)
}
