package supervisor

import (
	"path/filepath"
	"strconv"
	"strings"

	"github.com/sandrepro/sandrepro/sandbox/internal/abi"
	"github.com/sandrepro/sandrepro/sandbox/internal/intercept"
	"github.com/sandrepro/sandrepro/sandbox/internal/strict"
)

// openProcessFile answers for the files in /proc/PID that tell of CPUs or the user. No
// mount can cover them, since each process has its own.
func (s *supervisor) openProcessFile(c *intercept.Call, ref abi.PathRef, given string) {
	name := given[strings.LastIndexByte(given, '/')+1:]
	if faked := name == "status" && (s.cpus.Untrue || s.ids.faked()) || name == "loginuid" && s.Policy.User != nil; !faked {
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
		content = s.amendStatus(string(host), s.cpus.Status(c, tid))
	}
	c.ReturnFile([]byte(content), abi.OpenFlags(c, ref))
}

func (s *supervisor) amendStatus(host string, faked map[string]string) string {
	var out strings.Builder
	for line := range strings.Lines(host) {
		key, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), ":\t")
		switch {
		case faked[key] != "":
			line = key + ":\t" + faked[key] + "\n"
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
