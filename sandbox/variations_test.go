package sandbox_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/sandbox"
)

func TestEverywhereUnameAgreesByEveryPath(t *testing.T) {
	policy := sandbox.Policy{Name: "basalt", Uname: map[string]string{
		"sysname": "Lunix", "release": "3.18.77-rt", "version": "#58 SMP", "machine": "z80", "domainname": "quarry.test",
	}}
	expectAnswer(t, policy, "", "names", "Lunix|basalt|3.18.77-rt|#58 SMP|z80|quarry.test")
	expect(t, policy, `cd /proc/sys/kernel; cat ostype hostname osrelease version domainname /etc/hostname /proc/version | xargs`,
		"Lunix basalt 3.18.77-rt #58 SMP quarry.test basalt Lunix version 3.18.77-rt #58 SMP")
	if _, err := os.Stat("/proc/sys/kernel/arch"); err == nil { // from Linux 6.1
		expect(t, policy, "cat /proc/sys/kernel/arch", "z80")
	}
	expect(t, policy, `ln -s /proc/sys/kernel/osrelease file; ln -s /proc/sys folder; ln -s /etc/hostname name; exec 5</proc/sys
		cat file folder/kernel/osrelease //proc/./sys/fs/../kernel/osrelease /proc/self/root/proc/sys/kernel/osrelease \
			/dev/fd/5/kernel/osrelease folder/../sys/kernel/osrelease name | uniq | xargs`, "3.18.77-rt basalt")
	expect(t, policy, `exec 5</proc/sys/kernel; cd /proc/sys/kernel; cat /dev/fd/5/osrelease /proc/self/cwd/osrelease | uniq`, "3.18.77-rt")
	expect(t, policy, "hostname -f; getent hosts basalt | cut -c1-4", "basalt.quarry.test\n127.")
}

func TestEverywhereUnsetUnameFieldsAreTheHosts(t *testing.T) {
	host, _ := shellIn(t, t.TempDir(), sandbox.Policy{}, "uname -snvm")
	expect(t, sandbox.Policy{Uname: map[string]string{"release": "6.1.0"}}, "uname -snvm; uname -r", host+"\n6.1.0")
}

func TestEverywhereClockAgreesByEveryCall(t *testing.T) {
	for _, start := range []time.Time{future, past} {
		policy := sandbox.Policy{TimeStart: start}
		expectAnswer(t, policy, "", "days", fmt.Sprint(start.Unix()/86400))
		expectAnswer(t, policy, "", "waits", "ok")
		expect(t, policy, "date +%F; touch a; date -r a +%F; touch -d 1999-01-01 a; date -r a +%F; touch -d tomorrow a; date -r a +%F",
			fmt.Sprintf("%[1]s\n%[1]s\n1999-01-01\n%s", start.Format(time.DateOnly), start.AddDate(0, 0, 1).Format(time.DateOnly)))
	}
}

func TestEverywhereMakeHasNothingLeftToDo(t *testing.T) {
	for _, start := range []time.Time{future, past} {
		dir := t.TempDir()
		// The object is older than its source, as after an edit.
		for name, age := range map[string]time.Duration{"Makefile": time.Hour, "out": 2 * time.Minute, "in": time.Minute} {
			path, then := filepath.Join(dir, name), time.Now().Add(-age)
			if os.WriteFile(path, []byte("out: in\n\tcp in out\n"), 0o644) != nil || os.Chtimes(path, then, then) != nil {
				t.Fatal("cannot write", path)
			}
		}
		if got, _ := shellIn(t, dir, sandbox.Policy{TimeStart: start}, "make; make -q; stat -c %z in | cut -c-4"); got != fmt.Sprint("cp in out\n", start.Year()) {
			t.Errorf("with the clock at %s, make said %q", start, got)
		}
	}
}

func TestRuntimesKeepTimeAndCount(t *testing.T) {
	for _, start := range []time.Time{future, past} {
		policy, year := everything(), start.Year()
		policy.TimeStart, policy.NumCPUs = start, 5
		expect(t, policy, `python3 -c 'import os, threading, time
start = time.time(); lock = threading.Lock(); lock.acquire(); lock.acquire(timeout=.02); time.sleep(.02)
print(time.gmtime().tm_year, time.time() - start > .039, os.cpu_count())'`, fmt.Sprint(year, " True 5"))
		expect(t, policy, `node -e 'const start = Date.now(); Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20)
setTimeout(() => console.log(new Date().getFullYear(), Date.now() - start >= 38, require("os").cpus().length), 20)'`, fmt.Sprint(year, " true 5"))
	}
	policy := everything()
	policy.NumCPUs = 5
	expect(t, policy, "java "+os.Getenv(toolsVariable)+"/Wait.java", "2036 true 5")
}

func TestEverywhereStaticGoIsFooled(t *testing.T) {
	expect(t, everything(), "touch b a c; static", "basalt 2036 true 67 67 [c b a] <nil>")
}

func TestEverywhereListingsAreOrdered(t *testing.T) {
	for order, names := range map[sandbox.DirOrder]string{sandbox.Sorted: "B a c-long-name", sandbox.Reversed: "c-long-name a B"} {
		policy := sandbox.Policy{DirOrder: order}
		expectAnswer(t, policy, "touch a c-long-name B", "list", strings.ReplaceAll("N | N | . .. N | . .. N |", "N", names))
	}
	expect(t, sandbox.Policy{DirOrder: sandbox.Reversed}, `mkdir d; cd d; seq -f 'a-name-long-enough-to-need-many-calls-%04.0f' 1500 | xargs touch
		ls -U >../listed; ls -r | cmp - ../listed; wc -l <../listed; cd ..; rm -r d; ls`, "1500\nlisted")
}

func TestEverywhereCPUCountAgrees(t *testing.T) {
	for count, mask := range map[int]string{1: "1 0", 3: "7 0-2", 67: "7,ffffffff,ffffffff 0-66"} {
		policy := sandbox.Policy{NumCPUs: count}
		if count != sandbox.Probe().CPUs { // or the mask is the real one, and as wide as the kernel's
			expectAnswer(t, policy, "", "cpus", fmt.Sprint(count, count, count))
			expect(t, policy, "grep Cpus_allowed /proc/self/status | cut -f2 | xargs; taskset -c 0 nproc", mask+"\n1")
		}
		expect(t, policy, `{ nproc; nproc --all; grep -c ^processor /proc/cpuinfo; grep -c '^cpu[0-9]' /proc/stat
			ls -d /sys/devices/system/cpu/cpu[0-9]* | wc -l; cd /sys/devices/system; ls cpu | grep -c '^cpu[0-9]'; } | uniq`, fmt.Sprint(count))
	}
}

func TestEverywhereKeepingToACoreDoesNotShow(t *testing.T) {
	const script = "nproc; grep Cpus_allowed_list /proc/self/status; taskset -pc $$ | cut -d: -f2"
	for _, count := range []int{0, 1, 2} {
		free, _ := shellIn(t, t.TempDir(), sandbox.Policy{NumCPUs: count}, script)
		for _, core := range []int{0, sandbox.Probe().CPUs - 1} {
			expect(t, sandbox.Policy{NumCPUs: count, Cores: []int{core}}, script, free)
		}
	}
}

func TestEverywhereAnAffinityBelongsToItsTask(t *testing.T) {
	policy := sandbox.Policy{NumCPUs: 67, Cores: []int{0}}
	expect(t, policy, `taskset -pc 1-3 $$ >/dev/null; nproc; sleep 99 & taskset -pc 2 $! >/dev/null
		grep -h Cpus_allowed_list /proc/$!/status /proc/$$/status | cut -f2; taskset -pc $! | cut -d: -f2; kill $!
		taskset -c 5 sh -c "taskset -pc $$" | cut -d: -f2`, "3\n2\n1-3\n 2\n 1-3")
	// A thread passes its own on to its threads, its children and its next program.
	expect(t, policy, `perl -Mthreads -e 'threads->create(sub { syscall(`+number("sched_setaffinity")+`, 0, 8, $mask = pack("Q", 3));
		threads->create(sub { system "nproc" })->join; exec "nproc" })->join'`, "2\n2")
}

func TestEverywhereARunTakesTurnsOnSingleCores(t *testing.T) {
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	defer stop()
	out, in := io.Pipe()
	go func() {
		_, err := sandbox.Run(ctx, sandbox.Policy{Cores: []int{0}}, sandbox.Command{Args: []string{"dash", "-c", "sleep 99 & echo $!; wait"}, Stdout: in})
		in.CloseWithError(err)
	}()
	var pid int
	must(fmt.Fscanln(out, &pid))
	for seen := map[unix.CPUSet]bool{}; len(seen) < min(2, sandbox.Probe().CPUs); time.Sleep(10 * time.Millisecond) {
		var cores unix.CPUSet
		if err := unix.SchedGetaffinity(pid, &cores); err != nil {
			t.Fatalf("only on %d cores in turn: %v", len(seen), err)
		}
		if cores.Count() == 1 {
			seen[cores] = true
		}
	}
	stop()
	_, _ = io.ReadAll(out)
}

func TestEverywhereUserAgrees(t *testing.T) {
	policy := everything()
	expectAnswer(t, policy, "", "ids", "4242 4343 4242 4343")
	expectAnswer(t, policy, "", "peers", "ok")
	expect(t, policy, "ln -s /proc/self /tmp/self; grep ^Uid /tmp/self/status | cut -f2", "4242")
	expect(t, policy, "id; getent passwd 4242; touch f; stat -c %U:%G . f; grep ^Uid /proc/self/status | cut -f2",
		"uid=4242(mason) gid=4343(masons) groups=4343(masons)\nmason:x:4242:4343:Stone Mason:/quarry:/bin/dash\nmason:masons\nmason:masons\n4242")
	// Nothing but the user makes the supervisor watch these opens.
	expect(t, sandbox.Policy{User: policy.User}, "grep -E '^(Uid|Groups)' /proc/self/status | cut -f2 | xargs; logname", "4242 4343\nmason")
	expect(t, policy, `git init -q . 2>/dev/null; git status --short; [ "$(stat -c %u /usr/bin)" != 4242 ]`, "")
}

func TestEverywhereFakerootAndTarWork(t *testing.T) {
	for _, policy := range []sandbox.Policy{{}, everything()} {
		expect(t, policy, `touch f; fakeroot sh -ec 'install -o root -g 12 f g; chown 34 f; tar --numeric-owner -cf a.tar g f'
			tar --numeric-owner -tvf a.tar | cut -d' ' -f2 | xargs; rm f g; tar -xf a.tar`, "0/12 34/0")
	}
	expect(t, sandbox.Policy{User: &sandbox.User{Name: "root", Group: "root"}}, "touch f; tar --owner=7 -cf a.tar f; tar -xf a.tar; id -un", "root")
}

func TestEverywhereASeemingUserObeysModes(t *testing.T) {
	expect(t, everything(), `mkdir d; touch d/f; chmod 0 d; test -e d/f || echo closed; chmod 700 d
		chmod 400 d/f; (echo >d/f) 2>/dev/null || echo read-only`, "closed\nread-only")
}

func TestEverywhereASeemingUserStillReadsItsSource(t *testing.T) {
	home := t.TempDir()
	if err := errors.Join(os.WriteFile(home+"/f", []byte("read"), 0o644), os.Chmod(home, 0o750)); err != nil {
		t.Fatal(err)
	}
	if os.Geteuid() == 0 && os.Chown(home, 1234, 1234) != nil { // as under sudo
		t.Fatal("cannot give away", home)
	}
	policy := everything()
	policy.Readable = []string{home + "/f"}
	expect(t, policy, "cat "+home+"/f", "read")
}

func TestEverywhereRootMayGiveFilesAway(t *testing.T) {
	policy := everything()
	if os.Geteuid() != 0 {
		policy.User = &sandbox.User{Name: "root", Group: "root"}
	}
	expect(t, policy, `install -d -o 7 -g 8 d; touch d/f d/g; chown 0 d/f; chown 9:9 d/g; mv d/f d/h; rm d/g; touch d/i
		stat -c %u d d/h; [ "$(stat -c %u:%g d/i)" = "$(id -u):$(id -g)" ]`, "7\n0")
	// mv first tries to put the file in the folder's place.
	expect(t, policy, `install -d -o 7 d; touch f; mv f d; rmdir --ignore-fail-on-non-empty d; stat -c %u d`, "7")
}

// gnulib's configure tries these, and compiles other code where one differs.
func TestEverywhereANotedChownDoesAllElseThatARealOneDoes(t *testing.T) {
	policy := everything()
	if os.Geteuid() != 0 {
		policy.User = &sandbox.User{Name: "root", Group: "root"}
	}
	expect(t, policy, `touch f; chmod 4755 f; before=$(stat -c %z f)
		for try in $(seq 500); do chown 7 f; [ "$(stat -c %z f)" = "$before" ] || break; done; [ $try -lt 500 ]; stat -c '%u %a' f
		perl -le 'for (["", 0], ["f", 1]) { syscall(`+number("fchownat")+`, -100, $path = $_->[0], 8, 8, $_->[1]); print $! }'; stat -c %u f`,
		"7 755\nNo such file or directory\nInvalid argument\n7")
}

func TestEverywhereAProcessSeesTheGroupsThatItSet(t *testing.T) {
	policy := sandbox.Policy{User: &sandbox.User{UID: os.Geteuid(), GID: os.Getegid(), Name: "mason", Group: "masons"}}
	want := "set 41 42"
	if os.Geteuid() != 0 {
		want = fmt.Sprint("refused ", os.Getegid())
	}
	expect(t, policy, `perl -e 'print syscall(`+number("setgroups")+`, 2, $new = pack("LL", 41, 42)) ? "refused" : "set";
		if (fork) { wait } else { $count = syscall(`+number("getgroups")+`, 9, $got = " " x 36); print " $_" for unpack("L$count", $got) }'`, want)
}

func TestEverywhereAStatFromAClosedDescriptorSaysSo(t *testing.T) {
	expect(t, everything(), `perl -le 'opendir(D, "."); for (-1, 99, fileno(D)) { syscall(`+number("newfstatat")+`, $_, $path = "f", $buf = " " x 256, 0); print $! }'`,
		"Bad file descriptor\nBad file descriptor\nNo such file or directory")
}

func TestEverywhereUmaskAndASLR(t *testing.T) {
	for _, mask := range []fs.FileMode{0, 0o027} {
		expect(t, sandbox.Policy{Umask: &mask}, "umask", fmt.Sprintf("%04o", uint32(mask)))
	}
	policy := sandbox.Policy{NoASLR: true}
	if sandbox.Probe().NoASLR {
		expect(t, policy, "{ ask64 stack; ask64 stack; } | uniq | wc -l", "1")
	} else if _, err := sandbox.Run(t.Context(), policy, sandbox.Command{Args: []string{"true"}}); err == nil {
		t.Error("a policy that cannot be applied here was accepted")
	}
}
