package sandbox

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// addUser makes the account files agree with the id calls.
func (f fileSet) addUser(user *User) {
	if user == nil {
		return
	}
	f.replace("/etc/passwd", func(host string) string {
		home, shell := cmp.Or(user.Home, "/"), cmp.Or(user.Shell, "/bin/sh")
		return withAccount(host, fmt.Sprintf("%s:x:%d:%d:%s:%s:%s\n", user.Name, user.UID, user.GID, user.GECOS, home, shell), user.Name, user.UID)
	})
	f.replace("/etc/group", func(host string) string {
		return withAccount(host, fmt.Sprintf("%s:x:%d:\n", user.Group, user.GID), user.Group, user.GID)
	})
}

// withAccount puts an entry before any other with its id, so that the id leads to it
// while the host's name for it, which a build may spell out, still works.
func withAccount(table, entry, name string, id int) string {
	lines := slices.DeleteFunc(slices.Collect(strings.Lines(strings.TrimSuffix(table, "\n")+"\n")), func(line string) bool {
		return strings.HasPrefix(line, name+":") || line == "\n"
	})
	at := slices.IndexFunc(lines, func(line string) bool {
		fields := strings.Split(line, ":")
		return len(fields) > 2 && fields[2] == strconv.Itoa(id)
	})
	if at < 0 && id != 0 {
		at = len(lines)
	}
	return strings.Join(slices.Insert(lines, max(at, 0), entry), "")
}
