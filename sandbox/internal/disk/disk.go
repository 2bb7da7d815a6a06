// Package disk shows a command another file system: its type and size, the room that files
// take, and the numbers of their devices and inodes.
package disk

import (
	"cmp"
	"math"

	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/sandbox/internal/abi"
	"github.com/sandrepro/sandrepro/sandbox/internal/intercept"
	"github.com/sandrepro/sandrepro/sandbox/internal/strict"
	"github.com/sandrepro/sandrepro/sandbox/spec"
)

// Disk is the file system of one run.
type Disk struct {
	spec.FileSystem
	// devices holds the number shown for each that has files of the command's, and 0 for others that were met.
	devices map[uint64]uint64
	shown   uint32
	// counted holds the inodes' numbers under CountInodes, of which last is the highest.
	counted map[abi.FileID]uint64
	last    uint64
}

// New takes the folders that the command may change.
func New(fs spec.FileSystem, own []string) *Disk {
	d := &Disk{FileSystem: fs, devices: map[uint64]uint64{}, counted: map[abi.FileID]uint64{}, last: 1000}
	for _, path := range own {
		if stat := (unix.Stat_t{}); fs.BlockSize != 0 && strict.Stat(path, &stat) == nil {
			d.Holds(stat.Dev, func() bool { return true })
		}
	}
	return d
}

// Holds tells whether a device has files of the command's. For one that is new it asks isOwn.
func (d *Disk) Holds(device uint64, isOwn func() bool) bool {
	if _, known := d.devices[device]; !known {
		if d.devices[device] = 0; isOwn() {
			const forLocalUse = 61 // a major number that no driver has
			d.shown++
			d.devices[device] = unix.Mkdev(forLocalUse, d.shown)
		}
	}
	return d.devices[device] != 0
}

// Inode is the number shown for a file. None clashes with one outside, whose device is another.
func (d *Disk) Inode(id abi.FileID) uint64 {
	if !d.CountInodes {
		return id.Inode ^ math.MaxInt32 // which still fits a 32-bit program's
	}
	if d.counted[id] == 0 {
		d.last++
		d.counted[id] = d.last
	}
	return d.counted[id]
}

// Counted tells whether a file has a number that [Disk.Forget] would free.
func (d *Disk) Counted(id abi.FileID) bool { return d.counted[id] != 0 }

// Forget follows a file's removal. Some file systems use its inode again, and others do not.
func (d *Disk) Forget(id abi.FileID) { delete(d.counted, id) }

// Amend takes the stat structure of a file on a device that [Disk.Holds].
func (d *Disk) Amend(layout *abi.StatLayout, buf []byte) {
	id, size, taken := layout.ID(buf), layout.Bytes.Get(buf), 512*layout.Blocks.Get(buf)
	layout.SetID(buf, abi.FileID{Device: d.devices[id.Device], Inode: d.Inode(id)})
	const leastHole = 64 << 10
	switch kind := layout.Mode.Get(buf) & unix.S_IFMT; {
	case kind == unix.S_IFDIR:
		size = d.BlockSize
		layout.Bytes.Put(buf, size)
		layout.Links.Put(buf, min(layout.Links.Get(buf), 1)) // which tells fts that it cannot count subfolders
	case kind == unix.S_IFREG && taken+leastHole < size:
		size = taken // cp and tar look for holes only where blocks are missing
	}
	layout.Blocks.Put(buf, (size+d.BlockSize-1)/d.BlockSize*d.BlockSize/512)
	layout.Chunk.Put(buf, d.BlockSize)
}

// Rules amend what statfs(2) says of each file system that stores files. pathOf gives a path
// by which the supervisor reaches a call's file.
func (d *Disk) Rules(pathOf func(*intercept.Call, abi.PathRef) string) (rules []intercept.Rule) {
	for name, ref := range map[string]abi.PathRef{"statfs": abi.ByPath(0), "fstatfs": abi.ByDescriptor()} {
		handle := func(c *intercept.Call) {
			// All of coreutils ask after /sys/fs/selinux as they start, which is not worth a stop.
			var fs unix.Statfs_t
			if err := unix.Statfs(pathOf(c, ref), &fs); err != unix.ENOENT && (err != nil || fs.Blocks > 0) {
				c.OnSuccess(func() { d.amendStatfs(c) })
			}
		}
		rules = append(rules, intercept.Rule{Call: name, Handle: handle}, intercept.Rule{Call: name + "64", Handle: handle})
	}
	return rules
}

func (d *Disk) amendStatfs(c *intercept.Call) {
	layout, addr := abi.StatfsLayoutOf(c)
	buf := make([]byte, layout.Size)
	if !c.Read(addr, buf) || layout.Counts[0].Get(buf) == 0 {
		return
	}
	if d.Type != 0 {
		layout.Type.Put(buf, uint64(d.Type))
	}
	if d.Size != 0 {
		unit := cmp.Or(d.BlockSize, 4096)
		blocks := d.Size / unit
		for i, count := range []uint64{blocks, blocks / 4 * 3, blocks / 4 * 3, blocks / 4, blocks / 16 * 3} {
			layout.Counts[i].Put(buf, count)
		}
		layout.ID.Put(buf, d.Size^uint64(d.Type))
		layout.Units[0].Put(buf, unit)
		layout.Units[1].Put(buf, unit)
	}
	c.Write(addr, buf)
}
