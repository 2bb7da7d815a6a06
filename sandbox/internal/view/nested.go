package view

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/sandrepro/sandrepro/internal/tree"
	"github.com/sandrepro/sandrepro/sandbox/internal/abi"
	"github.com/sandrepro/sandrepro/sandbox/internal/strict"
)

// ownMounts begins the host path of a file that only a mount of the command's own holds. A task's
// id and "/root" follow. The way round by "self" tells it from any path that was resolved.
const ownMounts = "/proc/self/root/proc/"

// Mounts is what a task has mounted. Its paths start from the top of the task's namespace, like those of links in /proc.
type Mounts struct {
	root string
	// below holds the mounts on each mount, and under "" those whose own is not listed.
	below map[string][]*mount
	// byDevice holds them with the most particular first.
	byDevice map[string][]*mount
	// before is from before the task changed its root, which leaves out the mount that holds it.
	before *Mounts
}

// mount shows the folder source of a device at point.
type mount struct{ id, parent, device, source, point, kind string }

// ReadMounts takes the task's root, and what it had mounted when last read.
func ReadMounts(tid int, root string, before *Mounts) *Mounts {
	m := &Mounts{root: root, below: map[string][]*mount{}, byDevice: map[string][]*mount{}, before: before}
	if before != nil && before.root == root {
		m.before = before.before
	}
	table, _ := strict.ReadFile(abi.ProcPath(tid, "mountinfo")) // it may have been killed
	unescape := strings.NewReplacer(`\040`, " ", `\011`, "\t", `\012`, "\n", `\134`, `\`).Replace
	var all []*mount
	listed := map[string]string{}
	for line := range strings.Lines(string(table)) {
		if f := strings.Split(line, " "); len(f) > 7 {
			all = append(all, &mount{f[0], f[1], f[2], unescape(f[3]), filepath.Join(root, unescape(f[4])), f[slices.Index(f, "-")+1]})
			if f[0] != f[1] {
				listed[f[0]] = f[0]
			}
		}
	}
	for _, each := range all {
		m.below[listed[each.parent]] = append(m.below[listed[each.parent]], each)
	}
	slices.SortStableFunc(all, func(a, b *mount) int { return len(b.source) - len(a.source) })
	for _, each := range all {
		m.byDevice[each.device] = append(m.byDevice[each.device], each)
	}
	return m
}

// holder goes down a path as the kernel does: into the first mount on its way, and on from there.
func (m *Mounts) holder(path string) (found *mount) {
	for id := ""; ; id = found.id {
		var next *mount
		for _, each := range m.below[id] {
			if _, ok := tree.Below(each.point, path); ok && (next == nil || len(each.point) <= len(next.point)) {
				next = each
			}
		}
		if next == nil {
			return found
		}
		found = next
	}
}

// KernelFolder is the usual place of a kind of file system that shows the host, whoever mounts it, or else empty.
func KernelFolder(kind string) string {
	switch kind {
	case "proc":
		return "/proc"
	case "sysfs":
		return "/sys"
	case "cgroup", "cgroup2":
		return "/sys/fs/cgroup"
	}
	return ""
}

// Outer turns a path of a task that has these mounts into the host's.
func (v *View) Outer(mounts *Mounts, tid int, path string) string {
	var inner *mount
	for m := mounts; m != nil && inner == nil; m = m.before {
		inner = m.holder(path)
	}
	if inner == nil {
		return path
	}
	rest, _ := tree.Below(inner.point, path)
	stored := filepath.Join(inner.source, rest)
	if usual := KernelFolder(inner.kind); usual != "" {
		return filepath.Join(usual, stored)
	}
	for _, outer := range v.outer.byDevice[inner.device] {
		if rest, ok := tree.Below(outer.source, stored); ok {
			if outer.point == inner.point && outer.source == inner.source {
				return path
			}
			if host := filepath.Join(outer.point, rest); v.outer.holder(host) == outer {
				return host
			}
		}
	}
	rest, _ = tree.Below(mounts.root, path)
	return ownMounts + strconv.Itoa(tid) + "/root" + rest
}
