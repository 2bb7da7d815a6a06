package sandbox_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/sandbox"
)

// nestingPolicies has one for the caller as it is, and one for another user. Where there
// can be none, it checks that the refusal says what would do.
func nestingPolicies(t *testing.T) []sandbox.Policy {
	policies := []sandbox.Policy{{Record: sandbox.RecordReads}, everything()}
	policies[0].Nesting, policies[1].Nesting = true, true
	if sandbox.Probe().Nesting() == nil {
		return policies
	}
	_, err := sandbox.Run(t.Context(), policies[0], sandbox.Command{Args: []string{"true"}})
	if err == nil || !strings.Contains(err.Error(), "--privileged") && !strings.Contains(err.Error(), "Linux 5.12") {
		t.Errorf("got %v", err)
	}
	return nil
}

func TestEverywhereANamespaceLeavesTheHostReadOnly(t *testing.T) {
	outside := t.TempDir()
	victim := filepath.Join(outside, "victim")
	if err := os.WriteFile(victim, []byte("kept"), 0o644); err != nil {
		t.Fatal(err)
	}
	state := func() any {
		var stat unix.Stat_t
		return []any{unix.Stat(victim, &stat), stat.Ctim, len(must(os.ReadDir(outside)))}
	}
	before := state()
	var attempts strings.Builder
	fmt.Fprintf(&attempts, "d=%s; caller=%d; mkdir -p m p u; mount --bind /usr u; mount --bind $d m; grep -q kept m/victim\n", outside, os.Getpid())
	for _, attempt := range []string{
		"echo x >m/victim", "chmod 600 m/victim", "rm -f m/victim", "touch m/new", "ln m/victim hard", "chown 7:7 m/victim",
		"mount -o remount,bind,rw m", "mount -o remount,bind,rw u", "mount -o remount,bind,ro,dev u", "umount $(findmnt -no TARGET -T $d | tail -1)",
		"echo x >/proc/$caller/root$d/victim", "ls /proc/$caller/root$d",
		// The supervisor refuses writes too, so these ask what the kernel would do alone.
		"findmnt -no OPTIONS -T /usr | tail -1 | grep -qv ^ro,", "findmnt -no OPTIONS -T /dev | tail -1 | grep -qv nodev",
		// This setting is the sandbox's own network's.
		"unshare -mpf sh -c 'mount -t proc proc p || exit 0; echo 1 >p/sys/net/ipv4/ip_forward'",
	} {
		fmt.Fprintf(&attempts, "if (%s) >/dev/null 2>&1; then echo %q; fi\n", attempt, strings.ReplaceAll(attempt, "$", ""))
	}
	for _, policy := range nestingPolicies(t) {
		dir, script := t.TempDir(), "unshare -rm sh -e attempts"
		if os.Geteuid() == 0 {
			script += "; sh -e attempts"
		}
		if err := os.WriteFile(dir+"/attempts", []byte(attempts.String()), 0o644); err != nil {
			t.Fatal(err)
		}
		policy.Readable = []string{outside}
		got, trace := shellIn(t, dir, policy, script)
		if got != "" || !reflect.DeepEqual(state(), before) || !denied(trace, sandbox.DeniedWrite, victim) {
			t.Errorf("these worked:\n%s\nbefore %v\nafter %v\ndenials %v", got, before, state(), trace.Denials)
		}
	}
}

func TestEverywhereLiesAndTheTraceReachIntoAnotherRoot(t *testing.T) {
	const enter = `mkdir -p root/usr root/src root/proc root/tmp work; cp -P /bin /lib* root 2>/dev/null || true
		mount --bind /usr root/usr; mount --bind work root/src; mount -t tmpfs none root/tmp; mount -t proc proc root/proc
		hostname box; exec chroot root sh -ec 'cd /src; uname -rn; cat /proc/sys/kernel/osrelease; date +%Y; nproc; id -u
			echo a >/tmp/a; cp /tmp/a /src/b; chown 7:8 b; stat -c %u:%g b'`
	for _, policy := range nestingPolicies(t) {
		if policy.User == nil {
			continue
		}
		dir := must(filepath.EvalSymlinks(t.TempDir()))
		if err := os.WriteFile(dir+"/enter", []byte(enter), 0o644); err != nil {
			t.Fatal(err)
		}
		got, trace := shellIn(t, dir, policy, "id -u; unshare -rmupf sh -e enter; uname -n; script -qc true /dev/null")
		if want := "4242\nbox 3.18.77-rt\n3.18.77-rt\n2036\n67\n0\n7:8\nbasalt"; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
		var copied []string
		cp := slices.IndexFunc(trace.Processes, func(p sandbox.Process) bool { return slices.Contains(p.Args, "/src/b") })
		for _, access := range trace.Processes[cp].Accesses {
			copied = append(copied, trace.Files[access.File])
		}
		if want := []string{"/proc/mounted/tmp/a", dir + "/work/b"}; len(copied) < 2 || !slices.Equal(copied[len(copied)-2:], want) || trace.Processes[cp].Dir != dir+"/work" {
			t.Errorf("cp used %q in %s, want %q", copied, trace.Processes[cp].Dir, want)
		}
	}
}

func TestEverywhereAChrootGetsTheKernelsFolders(t *testing.T) {
	for _, policy := range nestingPolicies(t) {
		dir := t.TempDir()
		if err := errors.Join(os.Mkdir(dir+"/p", 0o755), os.Mkdir(dir+"/s", 0o755)); err != nil {
			t.Fatal(err)
		}
		shellIn(t, dir, policy, `unshare -rm sh -ec 'mount -t proc proc p; mount -t sysfs sysfs s
			cmp p/version /proc/version; cmp s/devices/system/cpu/online /sys/devices/system/cpu/online; umount p s; rmdir p s'`)
	}
}
