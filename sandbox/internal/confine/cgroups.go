package confine

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// CgroupFolders lists this process's cgroups that may have a controller, and those above
// them. A container sees its own at the mount's top.
func CgroupFolders(controller string) (dirs []string) {
	memberships, _ := os.ReadFile("/proc/self/cgroup") // without it there are none
	for line := range strings.Lines(string(memberships)) {
		parts := strings.SplitN(strings.TrimSpace(line), ":", 3)
		if len(parts) < 3 || parts[1] != "" && !strings.Contains(parts[1], controller) {
			continue
		}
		for group := filepath.Clean("/" + parts[2]); ; group = filepath.Dir(group) {
			dirs = append(dirs, filepath.Join("/sys/fs/cgroup", parts[1], group))
			if group == "/" {
				break
			}
		}
	}
	return dirs
}

// MemoryLimitFiles lists those that may hold a limit, under either version of cgroups.
func MemoryLimitFiles() (paths []string) {
	for _, dir := range CgroupFolders("memory") {
		paths = append(paths, dir+"/memory.max", dir+"/memory.limit_in_bytes")
	}
	return paths
}

// Memory is how many bytes this process may use.
func Memory() uint64 {
	var info unix.Sysinfo_t
	_ = unix.Sysinfo(&info) // it is then 0, which is unknown
	memory := info.Totalram * uint64(info.Unit)
	for _, path := range MemoryLimitFiles() {
		text, _ := os.ReadFile(path) // no file is no limit, and neither is "max"
		if limit, err := strconv.ParseUint(strings.TrimSpace(string(text)), 10, 64); err == nil {
			memory = min(memory, limit)
		}
	}
	return memory
}
