package sandbox

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
)

// addUser makes the account files agree with the id calls.
func (f fileSet) addUser(user *User) {
	if user == nil {
		return
	}
	login, _ := os.ReadFile("/proc/self/loginuid") // without it nobody has logged in
	f.replace("/etc/passwd", func(host string) string { return passwd(host, user, string(login)) })
	f.replace("/etc/group", func(host string) string {
		return withAccount(host, fmt.Sprintf("%s:x:%d:\n", user.Group, user.GID), user.Group, user.GID)
	})
}

// passwd also lists the user under the id that logged in, which getlogin(3) looks up.
// Root must keep its name.
func passwd(host string, user *User, login string) string {
	ids, entries := []int{user.UID}, ""
	if id, _ := strconv.Atoi(login); id > 0 && id <= maxID && id != user.UID {
		ids = append(ids, id)
	}
	for _, id := range ids {
		entries += fmt.Sprintf("%s:x:%d:%d:%s:%s:%s\n", user.Name, id, user.GID, user.GECOS, cmp.Or(user.Home, "/"), cmp.Or(user.Shell, "/bin/sh"))
	}
	return withAccount(host, entries, user.Name, ids...)
}

// withAccount puts an entry before any other with its ids, so that they lead to it
// while the host's names for them, which a build may spell out, still work.
func withAccount(table, entry, name string, ids ...int) string {
	lines := slices.DeleteFunc(slices.Collect(strings.Lines(strings.TrimSuffix(table, "\n")+"\n")), func(line string) bool {
		return strings.HasPrefix(line, name+":") || line == "\n"
	})
	at := slices.IndexFunc(lines, func(line string) bool {
		fields := strings.Split(line, ":")
		return len(fields) > 2 && slices.ContainsFunc(ids, func(id int) bool { return fields[2] == strconv.Itoa(id) })
	})
	if at < 0 && ids[0] != 0 {
		at = len(lines)
	}
	return strings.Join(slices.Insert(lines, max(at, 0), entry), "")
}
