package sandbox

import (
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/sandbox/internal/intercept"
	"github.com/sandrepro/sandrepro/sandbox/internal/strict"
)

// openProcessFile answers for the files in /proc/PID that tell of CPUs or the user. No
// mount can cover them, since each process has its own.
func (s *supervisor) openProcessFile(c *intercept.Call, ref pathRef, given string) {
	name := given[strings.LastIndexByte(given, '/')+1:]
	if faked := name == "status" && (s.cpus.untrue || s.ids.faked()) || name == "loginuid" && s.Policy.User != nil; !faked {
		return
	}
	path := s.resolvedPath(c, ref)
	tid, err := strconv.Atoi(filepath.Base(filepath.Dir(path)))
	if err != nil || !strings.HasPrefix(path, "/proc/") || filepath.Base(path) != name {
		return
	}
	host, err := strict.ReadFile(path)
	if err != nil {
		return
	}
	content := strconv.Itoa(int(s.ids.user.fake)) // which getlogin(3) looks up
	if name == "status" {
		content = s.amendStatus(string(host), s.affinityOf(c, tid))
	}
	c.ReturnFile([]byte(content), openFlags(c, ref))
}

func (s *supervisor) amendStatus(host string, mask unix.CPUSet) string {
	var out strings.Builder
	for line := range strings.Lines(host) {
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
		case key == "Groups" && s.Policy.User != nil:
			line = key + ":\t" + strconv.Itoa(s.Policy.User.GID) + " \n"
		}
		out.WriteString(line)
	}
	return out.String()
}
