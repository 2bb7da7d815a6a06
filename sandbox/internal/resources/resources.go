// Package resources shows a command another amount of memory, uptime, load and niceness, and sets its limits.
package resources

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/sandbox/internal/confine"
	"github.com/sandrepro/sandrepro/sandbox/internal/intercept"
	"github.com/sandrepro/sandrepro/sandbox/internal/strict"
	"github.com/sandrepro/sandrepro/sandbox/internal/view"
	"github.com/sandrepro/sandrepro/sandbox/spec"
)

// tasks is how many the machine seems to run.
const tasks = 217

// Rules answer the calls that tell of resources.
func Rules(r *spec.Resources) []intercept.Rule {
	// The system call counts from 40 down to 1, where niceness goes from -20 up to 19.
	priority, err := unix.Getpriority(unix.PRIO_PROCESS, 0)
	strict.Check("getpriority", err)
	nicer := int64(r.Nice - (20 - priority))
	rules := []intercept.Rule{{Call: "sysinfo", Handle: func(c *intercept.Call) { c.ReturnWith(0, c.Args[0], sysinfo(c.Memory, r)) }}}
	if nicer == 0 {
		return rules
	}
	return append(rules,
		intercept.Rule{Call: "getpriority", Stop: true, Handle: func(c *intercept.Call) {
			c.OnExit(func(priority int64) int64 {
				if priority < 0 {
					return priority
				}
				return min(max(priority-nicer, 1), 40)
			})
		}},
		intercept.Rule{Call: "setpriority", Stop: true, Handle: func(c *intercept.Call) { c.SetArg(2, uint64(int64(c.Int(2))-nicer)) }})
}

// sysinfo encodes the structure of that name, which counts in pages where a long is too short for bytes.
func sysinfo(m intercept.Memory, r *spec.Resources) (buf []byte) {
	unit, load := uint64(1), uint64(r.Load*(1<<unix.SI_LOAD_SHIFT))
	if m.Compat {
		unit = 4096
	}
	// Shared memory, buffers, swap and high memory are 0. The count of tasks is a short, padded to a long.
	for _, word := range []uint64{uint64(r.Uptime.Seconds()), load, load, load, r.Memory / unit, r.Memory / unit / 4 * 3, 0, 0, 0, 0, tasks, 0, 0} {
		buf = m.AppendWord(buf, word)
	}
	return binary.NativeEndian.AppendUint32(buf, uint32(unit))
}

// AddFiles makes every file agree with sysinfo(2). start is the command's time as it starts.
func AddFiles(f view.Files, r *spec.Resources, start time.Time) {
	var info strings.Builder
	total := r.Memory >> 10
	sizes := map[string]uint64{"MemTotal": total, "MemFree": total / 4 * 3, "MemAvailable": total / 4 * 3, "CommitLimit": total / 2, "Hugepagesize": 2048}
	for name := range strings.FieldsSeq("MemTotal MemFree MemAvailable Buffers Cached SwapCached Active Inactive SwapTotal SwapFree Dirty Shmem Slab SReclaimable CommitLimit Committed_AS Hugepagesize") {
		fmt.Fprintf(&info, "%-15s %8d kB\n", name+":", sizes[name])
	}
	f.Set("/proc/meminfo", info.String())
	f.Set("/sys/devices/system/node/node0/meminfo", "Node 0 "+strings.Replace(info.String(), "kB\n", "kB\nNode 0 ", strings.Count(info.String(), "\n")-1))
	f.Replace("/proc/swaps", func(host string) string { return host[:strings.IndexByte(host, '\n')+1] })
	for _, path := range confine.MemoryLimitFiles() { // which Java, node and .NET take for the size
		f.Set(path, fmt.Sprintln(r.Memory))
	}
	f.Set("/proc/uptime", fmt.Sprintf("%.2f %.2[1]f\n", r.Uptime.Seconds()))
	f.Set("/proc/loadavg", fmt.Sprintf("%.2f %.2[1]f %.2[1]f 1/%d 4321\n", r.Load, tasks))
	f.Replace("/proc/stat", func(host string) string {
		var out strings.Builder
		for line := range strings.Lines(host) {
			if key, _, _ := strings.Cut(line, " "); strings.HasPrefix(key, "cpu") {
				ticks := r.Uptime / (10 * time.Millisecond)
				fmt.Fprintf(&out, "%-4s %d 0 %[2]d %d 0 0 0 0 0 0\n", key, ticks/8, ticks/4*3)
			}
		}
		return fmt.Sprintf("%sintr 0\nctxt 0\nbtime %d\nprocesses 4321\nprocs_running 1\nprocs_blocked 0\nsoftirq 0\n", &out, max(0, start.Add(-r.Uptime).Unix()))
	})
}

// SetLimits does so for the calling process, and what it starts.
func SetLimits(r *spec.Resources) error {
	for resource, wanted := range r.Limits {
		var limit unix.Rlimit
		err := unix.Prlimit(0, resource, nil, &limit)
		if err == nil {
			limit.Max = min(limit.Max, cmp.Or(wanted.Hard, limit.Max))
			limit.Cur = min(limit.Max, wanted.Soft)
			err = unix.Prlimit(0, resource, &limit, nil)
		}
		if err != nil {
			return fmt.Errorf("cannot set resource limit %d: %w", resource, err)
		}
	}
	return nil
}
