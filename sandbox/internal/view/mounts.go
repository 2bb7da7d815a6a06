package view

import (
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/sandbox/internal/confine"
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
	return mountFiles(&mounts, fakeFiles())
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
