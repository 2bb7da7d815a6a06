package sandbox

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/sandbox/internal/intercept"
)

// openStatus answers for /proc/PID/status, which no mount can cover since each
// process has its own.
func (s *supervisor) openStatus(c *intercept.Call, ref pathRef) {
	if !s.cpus.untrue && !s.ids.faked() {
		return
	}
	path := s.resolvedPath(c, ref)
	tid, err := strconv.Atoi(filepath.Base(filepath.Dir(path)))
	if err != nil || !strings.HasPrefix(path, "/proc/") || filepath.Base(path) != "status" {
		return
	}
	host, err := os.ReadFile(path)
	if err != nil {
		return
	}
	mask := s.affinityOf(c.Process, tid)
	var out strings.Builder
	for line := range strings.Lines(string(host)) {
		key, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), ":\t")
		switch {
		case key == "Cpus_allowed" && s.cpus.untrue:
			line = key + ":\t" + cpuMask(&mask, s.cpus.count) + "\n"
		case key == "Cpus_allowed_list" && s.cpus.untrue:
			line = key + ":\t" + cpuList(&mask) + "\n"
		case key == "Uid":
			line = key + ":\t" + s.ids.user.shownIn(value) + "\n"
		case key == "Gid":
			line = key + ":\t" + s.ids.group.shownIn(value) + "\n"
		}
		out.WriteString(line)
	}
	c.ReturnFile([]byte(out.String()), openFlags(c, ref)&unix.O_CLOEXEC != 0)
}
