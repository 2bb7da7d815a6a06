package sandbox_test

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/sandbox"
)

func TestEverywhereDetoursChangeNoAnswer(t *testing.T) {
	notReading := everything()
	notReading.Record = sandbox.RecordWrites
	for _, topic := range []string{"answers", "paths", "storm", "become", "filter", "threaded", "dispatch"} {
		// Root in a container loses sight of a process that becomes another user.
		if topic == "become" && os.Geteuid() == 0 && must(unix.PrctlRetInt(unix.PR_CAPBSET_READ, unix.CAP_SYS_PTRACE, 0, 0, 0)) == 0 {
			continue
		}
		t.Run(topic, func(t *testing.T) {
			expect(t, everything(), "detours "+topic, "ok")
			expect(t, notReading, "detours "+topic, "ok")
		})
	}
}

// sed loads enough libraries to earn the loader its detours, which all later programs get.
func TestEverywhereALoaderWithDetoursLoadsTheSame(t *testing.T) {
	for _, detail := range []sandbox.Detail{sandbox.RecordWrites, sandbox.RecordReads} {
		policy, dir := everything(), t.TempDir()
		if policy.Record = detail; detail == sandbox.RecordReads {
			policy.TimeStart, policy.NumCPUs = time.Time{}, 0 // so that the vDSO needs no other change
		}
		got, trace := shellIn(t, dir, policy, `echo 'int answer(void) { return 7; }' >a.c; echo 'int answer(void); int main(void) { return answer(); }' >b.c
			sed -n 1q a.c; cc -shared -o liba.so a.c; cc -o b b.c -L. -la; ask32 ids; stat -c %u b
			./b 2>/dev/null || echo $?; LD_LIBRARY_PATH=$PWD ./b || echo $?`)
		if want := "4242 4343 4242 4343\n4242\n127\n7"; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
		if last := trace.Processes[len(trace.Processes)-1]; detail == sandbox.RecordReads && !did(trace, last, sandbox.Read, dir+"/liba.so") {
			t.Errorf("the library is not in the trace of %+v", last)
		}
	}
}

// tar takes a file whose ctime changes between two looks for one that is being written.
func TestEverywhereALinkIntoUsrLooksTheSameEachTime(t *testing.T) {
	expect(t, everything(), `ln -s /usr/bin/tar a; ln -s /usr/bin/env b; ln -s /usr/bin/cat c; ln -s /usr/bin/id d
		tar -chf all.tar a b c d; stat -Lc '%u %Z' a /usr/bin/tar | uniq | wc -l`, "1")
}

func TestEverywhereDetoursHideNothingFromTheTrace(t *testing.T) {
	for _, policy := range []sandbox.Policy{everything(), {Name: "basalt", Uname: everything().Uname, User: everything().User, Record: sandbox.RecordReads}} {
		_, trace := shellIn(t, t.TempDir(), policy, "exec detours paths")
		seen, want := trace.Processes[len(trace.Processes)-1].Observed, sandbox.SawKernelFile|sandbox.SawHostFile|sandbox.SawIDs
		if seen&want != want || !denied(trace, sandbox.DeniedWrite, "/usr/new") || !denied(trace, sandbox.DeniedWrite, "/etc/ld.new") {
			t.Errorf("observed %b, want %b; denials: %v", seen, want, trace.Denials)
		}
	}
}

func TestEverywhereDetoursAreMadeWhereTheyAreRight(t *testing.T) {
	inPast, readingSystem := everything(), everything()
	inPast.TimeStart, readingSystem.Readable = past, []string{"/usr/share"}
	for _, c := range []struct {
		policy              sandbox.Policy
		mounted, redirected string
	}{
		{everything(), "getuid open stat fstat ok", "getuid open stat fstat readlink access ok"},
		{inPast, "getuid open ok", "getuid open stat readlink access ok"},
		{readingSystem, "getuid ok", "getuid ok"},
	} {
		want := c.redirected
		if sandbox.Probe().Mounts {
			want = c.mounted
		}
		if os.Getenv(noDetoursVariable) != "" {
			want = "ok"
		}
		if got, _ := shellIn(t, t.TempDir(), c.policy, "detours made"); got != want && got != "far ok" {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestEverywhereAFolderOfTheSystemLooksTheSameEachTime(t *testing.T) {
	parent, dir := must(filepath.EvalSymlinks(t.TempDir())), t.TempDir()
	for _, name := range []string{"/kit", "/kite"} {
		if err := errors.Join(os.Mkdir(parent+name, 0o755), os.WriteFile(parent+name+"/f", []byte(name), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	policy := everything()
	policy.System, policy.Readable = []string{parent + "/kit"}, []string{parent + "/kite"}
	got, trace := shellIn(t, dir, policy, `exec perl -le 'for (("kit") x 9, "kite") { open(F, "$ARGV[0]/$_/f"); print <F>, " ", (stat F)[4] }' `+parent)
	if want := strings.Repeat(fmt.Sprintf("/kit %d\n", os.Geteuid()), 9) + "/kite 4242"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if slices.Contains(trace.Files, parent+"/kit/f") || !slices.Contains(trace.Files, parent+"/kite/f") {
		t.Errorf("traced %q", trace.Files)
	}
}

func TestEverywhereOddFoldersOfTheSystemChangeNoAnswer(t *testing.T) {
	const script = `echo >/dev/shm/f; echo >f; exec perl -le '$, = " ";
		for $path ("/dev/shm/f", "f", "/etc/hostname", "/proc/version", "/proc/self/loginuid") {
			for (("/usr/bin/env") x 9, $path) { open(F, $_) or die "$_: $!" }
			print $path =~ /f$/ ? ((stat F)[4], (gmtime((stat $path)[9]))[5]) : scalar <F> }'`
	run := func(system []string) string {
		policy := everything()
		policy.System = system
		got, trace := shellIn(t, t.TempDir(), policy, script)
		perl := trace.Processes[len(trace.Processes)-1]
		return fmt.Sprint(got, perl.Observed, did(trace, perl, sandbox.Read, "/dev/shm/f"))
	}
	long := filepath.Join(t.TempDir(), strings.Repeat("folder/", 400))
	if err := os.MkdirAll(long, 0o755); err != nil {
		t.Fatal(err)
	}
	want := run(nil)
	for _, system := range [][]string{{"/"}, {"/dev/shm"}, {"/etc"}, {"/proc"}, {"/usr/share/", "."}, {long}, slices.Repeat([]string{"/usr/bin"}, 9)} {
		if got := run(system); got != want {
			t.Errorf("with %.40q\n got %q\nwant %q", system, got, want)
		}
	}
}

// A home is the user's, and so shown as theirs, though a stub answers for what it lacks.
func TestEverywhereAFolderOnPathLooksTheSameEachTime(t *testing.T) {
	ask := func(noDetours bool) string {
		var out strings.Builder
		policy, home := everything(), cmp.Or(os.Getenv("HOME"), "/root")
		policy.NoDetours = noDetours
		must(sandbox.Run(t.Context(), policy, sandbox.Command{
			Args: []string{"perl", "-e", `print((stat "$ARGV[0]/$_")[4] // "-") for ("none") x 9, "."`, home},
			Env:  []string{"PATH=/usr/bin:" + home}, Dir: "/", Stdout: &out,
		}))
		return out.String()
	}
	if got, want := ask(false), ask(true); got != want || !strings.HasPrefix(got, "---------") {
		t.Errorf("got %q, want %q", got, want)
	}
}
