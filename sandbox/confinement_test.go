package sandbox_test

import (
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/sandbox"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func denied(trace *sandbox.Trace, kind sandbox.DenialKind, target string) bool {
	return slices.ContainsFunc(trace.Denials, func(d sandbox.Denial) bool { return d.Kind == kind && d.Target == target })
}

func TestEverywhereNothingOutsideChanges(t *testing.T) {
	outside := t.TempDir()
	victim := filepath.Join(outside, "victim")
	if err := errors.Join(os.WriteFile(victim, []byte("kept"), 0o644), os.Mkdir(victim+".old", 0o755)); err != nil {
		t.Fatal(err)
	}
	state := func() any {
		var stat unix.Stat_t
		err := unix.Stat(victim, &stat)
		return []any{err, stat.Ctim, stat.Mtim, stat.Size, len(must(os.ReadDir(outside)))}
	}
	before := state()
	var script strings.Builder
	fmt.Fprintf(&script, "v=%s; ln -s $v link; grep -q kept link\n", victim)
	for _, attempt := range []string{
		"echo x >$v", "echo x >>link", "truncate -s0 $v", "chmod 600 $v", "chmod 600 link", "touch $v", "touch -d 2001-01-01 link",
		"chown $(id -u) $v", "rm -f $v", "mv $v here", "mkdir $v.d", "ln -s x $v.l", "ln $v hard", "touch f; mv f $v", "rmdir $v.old", "mv $v.old $v.new", "mkfifo $v.p",
		"ask64 reach unix $v.s serve >&2", fmt.Sprintf(`perl -e 'sysopen(F, shift, %d) or die' ${v%%/*}`, unix.O_TMPFILE|unix.O_RDWR),
		"cd ${v%/*}; chmod 600 victim", "chmod 600 /dev/fd/5 5<$v", `perl -e 'truncate(shift, 0) or die' $v`,
		`perl -e 'open(F, shift); chmod(0600, \*F) or die' $v`, `perl -e 'sysopen(F, shift, 01000) or die' $v`,
		`perl -e 'open(F, shift); ioctl(F, 0x80086601, $f = "") and ioctl(F, 0x40086602, $f |= "\x40") or die' $v`,     // chattr +d
		`perl -e '$d = "d" x 200; mkdir $d and chdir $d for 1 .. 25; symlink(shift, "l"); chmod(0600, "l") or die' $v`, // deeper than PATH_MAX
	} {
		fmt.Fprintf(&script, "if (%s) 2>/dev/null; then echo %q; fi\n", attempt, strings.ReplaceAll(attempt, "$", ""))
	}
	got, trace := shellIn(t, t.TempDir(), sandbox.Policy{Readable: []string{outside}}, script.String())
	if got != "" || !reflect.DeepEqual(state(), before) {
		t.Errorf("these worked:\n%s\nbefore %v\nafter %v", got, before, state())
	}
	if !denied(trace, sandbox.DeniedWrite, victim) || !denied(trace, sandbox.DeniedWrite, victim+".d") {
		t.Errorf("denials: %v", trace.Denials)
	}
}

// Only root can change its user, and in a container it then loses sight of the process.
func TestEverywhereAChangeOfUserIsWatchedOrExplained(t *testing.T) {
	_, err := sandbox.Run(t.Context(), sandbox.Policy{}, sandbox.Command{Args: []string{"perl", "-e", `$> = 5; open(F, ">/dev/null")`}, Env: environment()})
	if err != nil && !strings.Contains(err.Error(), "another user") {
		t.Error(err)
	}
}

// Root on a workstation can still watch such a program.
func TestEverywhereAnUnreadableProgramIsWatchedOrRefused(t *testing.T) {
	outside := t.TempDir()
	for _, c := range []struct {
		policy                   sandbox.Policy
		program, arguments, want string
	}{
		{sandbox.Policy{Record: sandbox.RecordWrites, NumCPUs: 67}, "nproc", "", "67\n"},
		{sandbox.Policy{Name: "basalt"}, "uname", "-n", "basalt\n"},
		{sandbox.Policy{}, "chmod", "-f 0 " + outside, ""},
	} {
		dir := t.TempDir()
		var output strings.Builder
		c.policy.Writable = []string{dir}
		script := fmt.Sprintf("cp /usr/bin/%[1]s .; chmod 111 %[1]s; ./%[1]s %s; true", c.program, c.arguments)
		_, err := sandbox.Run(t.Context(), c.policy, sandbox.Command{Args: []string{"dash", "-c", script}, Env: environment(), Dir: dir, Stdout: &output})
		refused := err != nil && strings.Contains(err.Error(), `"`+c.program+`"`) && output.Len() == 0
		if watched := err == nil && output.String() == c.want; !watched && !refused {
			t.Errorf("%s: got %q (%v)", c.program, &output, err)
		}
	}
	if must(os.Stat(outside)).Mode().Perm() == 0 {
		t.Error("the folder's mode was changed")
	}
}

func TestEverywhereOrdinaryWritesAreNotDenied(t *testing.T) {
	_, trace := shellIn(t, t.TempDir(), everything(), `mkdir -p "$PWD/a/b"; echo x >a/f; mv a/f a/b; ln a/b/f g; chmod 0 a/b; chmod 700 a/b
		echo x >/dev/null; echo x >/dev/stderr; echo x | cat /dev/stdin >/dev/stdout; touch /dev/null; rm -r a; id; script -qc true /dev/null`)
	if len(trace.Denials) > 0 {
		t.Errorf("denials: %v", trace.Denials)
	}
}

func TestEverywhereTemporaryFoldersArePrivate(t *testing.T) {
	hidden := must(os.CreateTemp("/tmp", "hidden"))
	defer os.Remove(hidden.Name())
	defer hidden.Close()
	name := filepath.Base(hidden.Name()) + "-made"
	for _, dir := range []string{"/tmp", "/var/tmp", "/dev/shm"} {
		expect(t, everything(), fmt.Sprintf(`here=$PWD; d=%s/%s; mkdir $d; cp /bin/echo $d; cd $d; ./echo a; $d/echo b; pwd -P; readlink /proc/self/cwd
			ln -s $d/echo $here/link; $here/link c; mv $d/echo ../moved; ls ../moved; mv ../moved $here; chmod 500 .; cd /; ls -d .$d`, dir, name),
			fmt.Sprintf("a\nb\n%[1]s/%[2]s\n%[1]s/%[2]s\nc\n../moved\n.%[1]s/%[2]s", dir, name))
		if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
			t.Errorf("the host's %s was written", dir)
		}
	}
	_, trace := shellIn(t, t.TempDir(), everything(), "! cat "+hidden.Name())
	if !denied(trace, sandbox.DeniedHidden, hidden.Name()) {
		t.Errorf("denials: %v", trace.Denials)
	}
}

func TestEverywhereRelativeLinksCrossIntoTemporaryFolders(t *testing.T) {
	expect(t, sandbox.Policy{}, "echo in >/tmp/f; ln -sr /tmp/f link; cat link", "in")
	expect(t, sandbox.Policy{}, "echo out >f; ln -sr f /tmp/link; cat /tmp/link", "out")
}

func TestEverywhereALogInTheHostsTemporaryFolderGetsAllOutput(t *testing.T) {
	log := must(os.CreateTemp("/tmp", "log"))
	defer os.Remove(log.Name())
	defer log.Close()
	_, err := sandbox.Run(t.Context(), sandbox.Policy{}, sandbox.Command{
		Args: []string{"dash", "-ec", "echo a >>/dev/stdout; ln -s /tmp/f /tmp/link; echo b >>/dev/stdout"}, Env: environment(), Dir: "/", Stdout: log,
	})
	if got := string(must(os.ReadFile(log.Name()))); err != nil || got != "a\nb\n" {
		t.Errorf("the log holds %q (%v)", got, err)
	}
}

func TestEverywhereOnlyOwnSocketsAreReached(t *testing.T) {
	dir := t.TempDir()
	tcp, udp := must(net.Listen("tcp", "127.0.0.1:0")), must(net.ListenPacket("udp", "127.0.0.1:0"))
	abstract := fmt.Sprint("sandbox-test-", os.Getpid())
	for _, server := range []interface{ Close() error }{tcp, udp, must(net.Listen("unix", dir+"/s")), must(net.Listen("unix", "@"+abstract))} {
		defer server.Close()
	}
	port := func(a net.Addr) string { return a.String()[len("127.0.0.1:"):] }
	for _, ask := range []string{"ask64", "ask32"} {
		got, trace := shellIn(t, dir, sandbox.Policy{}, fmt.Sprintf("a='%s reach'; $a tcp %s; $a unix s; $a abstract %s; $a udp %s >/dev/null",
			ask, port(tcp.Addr()), abstract, port(udp.LocalAddr())))
		if got != "refused\nrefused\nrefused" || !denied(trace, sandbox.DeniedNetwork, tcp.Addr().String()) || !denied(trace, sandbox.DeniedSocket, "s") {
			t.Errorf("%s: got %q and denials %v", ask, got, trace.Denials)
		}
		got, _ = shellIn(t, dir, sandbox.Policy{Network: true}, fmt.Sprintf("a='%s reach'; $a tcp %s; $a unix s", ask, port(tcp.Addr())))
		if got != "reached\nrefused" {
			t.Errorf("%s with the network: got %q", ask, got)
		}
	}
	// Datagrams on loopback arrive in order, so one from a build would come before this.
	must(udp.WriteTo([]byte("last"), udp.LocalAddr()))
	_ = udp.SetReadDeadline(time.Now().Add(time.Minute))
	if n, _, err := udp.ReadFrom(make([]byte, 8)); n != len("last") {
		t.Errorf("a datagram got out (%v)", err)
	}
	for _, own := range []string{"tcp 0", "udp 0", "unix own", "unix /tmp/own", "abstract own" + abstract} {
		expectAnswer(t, sandbox.Policy{}, "", "reach "+own+" serve", "reached")
	}
}

func TestEverywhereABusyPortIsFreeOrReported(t *testing.T) {
	server := must(net.Listen("tcp", "127.0.0.1:0"))
	defer server.Close()
	address := server.Addr().String()
	got, trace := shellIn(t, t.TempDir(), sandbox.Policy{}, "ask64 reach tcp "+address[len("127.0.0.1:"):]+" serve || true")
	if own := sandbox.Probe().OwnLoopback; (got == "reached") != own || denied(trace, sandbox.DeniedPort, address) == own {
		t.Errorf("got %q and denials %v", got, trace.Denials)
	}
}

func TestEverywhereTracingIsRefusedAndSaid(t *testing.T) {
	// LeakSanitizer calls ptrace from a clone that no tracer follows.
	untraced := fmt.Sprintf("perl -e 'syscall(%d, %d, 0, 0, 0, 0); wait'", unix.SYS_CLONE, unix.CLONE_UNTRACED|unix.SIGCHLD)
	for _, script := range []string{"! strace -o /dev/null true", untraced} {
		if _, trace := shellIn(t, t.TempDir(), sandbox.Policy{}, script); !denied(trace, sandbox.DeniedTracing, "ptrace") {
			t.Errorf("%s: denials: %v", script, trace.Denials)
		}
	}
}

func TestEverywhereBindsAndRootsWorkOrAreRefused(t *testing.T) {
	dir, root := t.TempDir(), t.TempDir()
	policy := sandbox.Policy{Binds: []sandbox.Bind{{From: dir, To: "/sandbox-test/deep"}, {From: dir, To: "/usr/sandbox-test", ReadOnly: true}}}
	if !sandbox.Probe().Mounts {
		if _, err := sandbox.Run(t.Context(), policy, sandbox.Command{Args: []string{"true"}}); err == nil || !strings.Contains(err.Error(), "needs mounts") {
			t.Errorf("got %v", err)
		}
		return
	}
	expect(t, policy, "cd /sandbox-test/deep; pwd -P >f; cat /usr/sandbox-test/f; ! touch /usr/sandbox-test/g 2>/dev/null", "/sandbox-test/deep")
	if _, err := os.Stat("/sandbox-test"); err == nil {
		t.Error("the mount point was made on the host")
	}
	if err := os.WriteFile(root+"/ask", must(os.ReadFile(os.Getenv(toolsVariable)+"/ask64")), 0o755); err != nil {
		t.Fatal(err)
	}
	policy = everything()
	policy.Root, policy.Writable = root, []string{dir}
	var out strings.Builder
	_, err := sandbox.Run(t.Context(), policy, sandbox.Command{Args: []string{"/ask", "cpus"}, Dir: dir, Stdout: &out})
	if err != nil || out.String() != "67 67 67\n" || len(must(os.ReadDir(root))) != 1 {
		t.Errorf("in a root: %q, %v", &out, err)
	}
}

func TestEverywhereAReadOnlyBindHidesItsFolder(t *testing.T) {
	dir, store := must(filepath.EvalSymlinks(t.TempDir())), must(filepath.EvalSymlinks(t.TempDir()))
	point := func(path string) error { return os.Symlink(store, path) }
	if sandbox.Probe().Mounts {
		point = func(path string) error { return os.Mkdir(path, 0o755) }
	}
	if err := errors.Join(point(dir+"/b"), os.Mkdir(store+"/d", 0o755), os.WriteFile(store+"/d/f", nil, 0o644)); err != nil {
		t.Fatal(err)
	}
	for _, policy := range []sandbox.Policy{{}, everything()} {
		policy.Binds, policy.Readable = []sandbox.Bind{{From: store, To: dir + "/b", ReadOnly: true}}, []string{store}
		got, _ := shellIn(t, dir, policy, `realpath b/d/f; find "$PWD/b" -type f; stat -c %F b; cd -P b/d; pwd; readlink /proc/self/cwd
			for change in 'touch g' 'rm f' 'chmod 0 f' "chmod 0 ${PWD%/d}"; do if $change 2>/dev/null; then echo "$change"; fi; done`)
		if want := strings.ReplaceAll("@/d/f\n@/d/f\ndirectory\n@/d\n@/d", "@", dir+"/b"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestEverywhereAnEnvironmentIsRecordedOnlyWhereAsked(t *testing.T) {
	_, trace := shellIn(t, t.TempDir(), sandbox.Policy{Record: sandbox.RecordWrites, RecordEnv: []string{"true"}}, "env -i A=1 'B=2 3' /bin/true")
	var got []string
	for _, process := range trace.Processes {
		got = append(got, process.Env...)
	}
	if strings.Join(got, ",") != "A=1,B=2 3" {
		t.Errorf("got %q", got)
	}
}

func TestEverywhereRightsAreReportedAsTheyAreApplied(t *testing.T) {
	outside, want := t.TempDir(), "changed"
	if _, _, errno := unix.Syscall(unix.SYS_FCHMODAT2, 0, 0, 0); errno == unix.ENOSYS {
		want = "Function not implemented"
	}
	for _, policy := range []sandbox.Policy{{}, everything()} {
		policy.Readable = []string{outside}
		expectAnswer(t, policy, "", "rights "+outside, want)
	}
}

func TestEverywhereANamespaceIsNoWriteToAllow(t *testing.T) {
	_, trace := shellIn(t, t.TempDir(), sandbox.Policy{}, "! (echo deny >/proc/self/setgroups)")
	if len(trace.Denials) != 1 || trace.Denials[0].Kind != sandbox.DeniedNamespace {
		t.Errorf("denials: %v", trace.Denials)
	}
}

func TestEverywhereTemporaryFoldersCanBeKept(t *testing.T) {
	policy := everything()
	policy.Private = t.TempDir()
	expect(t, policy, "echo a >/tmp/a; echo b >/var/tmp/b; echo c >/dev/shm/c; cd /var/tmp; pwd -P", "/var/tmp")
	expect(t, policy, "cat /tmp/a /var/tmp/b /dev/shm/c | xargs; stat -c %a /tmp", "a b c\n1777")
	if got := string(must(os.ReadFile(policy.Private + "/var/tmp/b"))); got != "b\n" {
		t.Errorf("kept %q", got)
	}
}
