package job

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/sandrepro/sandrepro/internal/tree"
	"github.com/sandrepro/sandrepro/report"
)

// The free bytes below which a disk counts as full.
const (
	roomToStart = 16 << 20
	roomToGoOn  = 1 << 20
)

// fullAmong returns a fault of the machine if one of the folders lies on a full disk.
func fullAmong(folders []string, room uint64) error {
	for _, folder := range folders {
		if tree.IsFull(folder, room) {
			return &report.Error{Kind: report.ErrorMachine, Cause: "the disk of " + folder + " is full", Next: "Free some space there."}
		}
	}
	return nil
}

// watch returns once ctx ends, or with the reason to end a job. It measures, since the
// kernel's own limits need privileges, or count address space that is never used.
func (l Limits) watch(ctx context.Context, pid int, folder string, disks []string) error {
	const interval = 200 * time.Millisecond
	over := func(what string, limit int64) error {
		return &report.Error{Kind: report.ErrorLimit, Cause: fmt.Sprintf("the builds used over %s of %s", humanize.IBytes(uint64(limit)), what), Next: "Raise --" + what + "."}
	}
	started := time.Now()
	for nextWalk := started; ; {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(interval):
		}
		if err := fullAmong(disks, roomToGoOn); err != nil {
			return err
		}
		if l.Time > 0 && time.Since(started) > l.Time {
			return &report.Error{Kind: report.ErrorTimeout, Cause: "the builds took over " + l.Time.String(), Next: "Raise --timeout."}
		}
		if l.Memory > 0 && memoryBelow(strconv.Itoa(pid)) > l.Memory {
			return over("memory", l.Memory)
		}
		if walk := time.Now(); l.Disk > 0 && walk.After(nextWalk) {
			if diskBelow(folder) > l.Disk {
				return over("disk", l.Disk)
			}
			// A large tree is walked seldom, so that this takes a fiftieth of a core at most.
			nextWalk = walk.Add(50 * time.Since(walk))
		}
	}
}

// memoryBelow adds up what a process and its descendants hold that no file backs. Daemons
// count, since the sandbox adopts them.
func memoryBelow(pid string) (total int64) {
	var size, resident, shared int64
	if text, err := os.ReadFile("/proc/" + pid + "/statm"); err == nil {
		_, _ = fmt.Sscan(string(text), &size, &resident, &shared)
	}
	threads, _ := os.ReadDir("/proc/" + pid + "/task")
	for _, thread := range threads {
		children, _ := os.ReadFile("/proc/" + pid + "/task/" + thread.Name() + "/children")
		for child := range bytes.FieldsSeq(children) {
			total += memoryBelow(string(child))
		}
	}
	return total + (resident-shared)*int64(os.Getpagesize())
}

func diskBelow(folder string) (total int64) {
	// Files come and go meanwhile.
	_ = filepath.Walk(folder, func(_ string, info fs.FileInfo, _ error) error {
		if info == nil {
			return nil
		}
		stat, _ := info.Sys().(*syscall.Stat_t)
		size := stat.Blocks * 512
		if !info.IsDir() {
			size /= max(int64(stat.Nlink), 1)
		}
		total += size
		return nil
	})
	return total
}
