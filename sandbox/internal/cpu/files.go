package cpu

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/sandbox/internal/abi"
	"github.com/sandrepro/sandrepro/sandbox/internal/clock"
	"github.com/sandrepro/sandrepro/sandbox/internal/confine"
	"github.com/sandrepro/sandrepro/sandbox/internal/strict"
	"github.com/sandrepro/sandrepro/sandbox/internal/view"
	"github.com/sandrepro/sandrepro/sandbox/spec"
)

// AddFiles makes every file agree with sched_getaffinity(2) and the model, if there is one, and /proc/stat with the clock.
func AddFiles(f view.Files, policy spec.Policy, model *Model) {
	count := policy.NumCPUs
	if model != nil {
		f.Replace("/proc/cpuinfo", func(host string) string { return cpuInfo(model.info(), strings.Count(host, "\n\n")) })
	}
	if count == 0 {
		return
	}
	all := firstCPUs(count)
	list := cpuList(&all) + "\n"
	f.Replace("/proc/cpuinfo", func(host string) string { return cpuInfo(host, count) })
	f.Replace("/proc/stat", func(host string) string { return procStat(host, count, policy.TimeStart) })
	f.Set("/sys/devices/system/node/node0/cpulist", list)
	f.Set("/sys/devices/system/node/node0/cpumap", cpuMask(&all, count)+"\n")
	for _, dir := range confine.CgroupFolders("cpu") { // whose quotas Go, Rust and Java take for the count
		f.Replace(dir+"/cpu.max", func(host string) string { return "max" + host[max(0, strings.IndexByte(host, ' ')):] })
		f.Set(dir+"/cpu.cfs_quota_us", "-1\n")
		for _, name := range []string{"cpuset.cpus", "cpuset.cpus.effective", "cpuset.effective_cpus"} {
			f.Set(dir+"/"+name, list)
		}
	}
	if strict.Exists(view.CPUFolder) {
		addCPUFolder(f, &all, count)
	}
}

// addCPUFolder describes one package with one thread to a core.
func addCPUFolder(f view.Files, all *unix.CPUSet, count int) {
	add := func(dir string, files map[string]string) {
		for name, content := range files {
			f[dir+"/"+name] = content + "\n"
		}
	}
	list := cpuList(all)
	add(view.CPUFolder, map[string]string{"online": list, "possible": list, "present": list, "offline": "", "kernel_max": strconv.Itoa(spec.MaxCPUs - 1)})
	for cpu := range count {
		var own unix.CPUSet
		own.Set(cpu)
		add(fmt.Sprintf("%s/cpu%d/topology", view.CPUFolder, cpu), map[string]string{
			"core_id": strconv.Itoa(cpu), "physical_package_id": "0",
			"thread_siblings": cpuMask(&own, count), "thread_siblings_list": cpuList(&own),
			"core_siblings": cpuMask(all, count), "core_siblings_list": list,
		})
	}
}

// cpuInfo repeats the host's first processor.
func cpuInfo(host string, count int) string {
	first, _, _ := strings.Cut(host, "\n\n")
	var out strings.Builder
	for cpu := range count {
		values := topologyLines(cpu, count)
		for line := range strings.SplitSeq(first, "\n") {
			key, _, _ := strings.Cut(line, ":")
			if value, set := values[strings.TrimSpace(key)]; set {
				line = fmt.Sprintf("%s: %d", key, value)
			}
			out.WriteString(line + "\n")
		}
		out.WriteString("\n")
	}
	return out.String()
}

// procStat gives each CPU the counters of the host's first, as they were at the start.
func procStat(host string, count int, timeStart time.Time) string {
	var out strings.Builder
	listed := false
	for line := range strings.Lines(host) {
		key, rest, _ := strings.Cut(line, " ")
		switch {
		case key == "btime" && !timeStart.IsZero():
			fmt.Fprintf(&out, "btime %d\n", max(0, timeStart.Unix()-clock.Read(unix.CLOCK_BOOTTIME).Unix()))
		case key == "cpu" || !strings.HasPrefix(key, "cpu"):
			out.WriteString(line)
		case !listed:
			listed = true
			for cpu := range count {
				fmt.Fprintf(&out, "cpu%d %s", cpu, rest)
			}
		}
	}
	return out.String()
}

// cpuList writes a set as the kernel's "0-2,5".
func cpuList(set *unix.CPUSet) string {
	var ranges []string
	for cpu := 0; cpu < spec.MaxCPUs; cpu++ {
		if !set.IsSet(cpu) {
			continue
		}
		text := strconv.Itoa(cpu)
		if set.IsSet(cpu + 1) {
			for set.IsSet(cpu + 1) {
				cpu++
			}
			text += "-" + strconv.Itoa(cpu)
		}
		ranges = append(ranges, text)
	}
	return strings.Join(ranges, ",")
}

// cpuMask writes count bits of a set as the kernel's "f,ffffffff".
func cpuMask(set *unix.CPUSet, count int) string {
	var groups []string
	for low := (count - 1) / 32 * 32; low >= 0; low -= 32 {
		groups = append(groups, fmt.Sprintf("%0*x", (min(count-low, 32)+3)/4, abi.At(low/8, 4).Get(maskBytes(set))))
	}
	return strings.Join(groups, ",")
}
