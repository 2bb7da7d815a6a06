package sandbox_test

import (
	"os"
	"strconv"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/sandbox"
)

func TestEverywhereHardProgramsBehave(t *testing.T) {
	for _, topic := range []string{"storm", "threads", "jobs", "deep"} {
		t.Run(topic, func(t *testing.T) {
			expectAnswer(t, everything(), "", topic, "ok")
			expectAnswer(t, sandbox.Policy{}, "", topic, "ok")
		})
	}
}

// dash installs its SIGCHLD handler without SA_RESTART, and takes EINTR for "no such file".
func TestEverywhereStatIsNeverInterrupted(t *testing.T) {
	expect(t, everything(), `: >marker; failed=0
		for job in $(seq 1000); do
			true &
			for i in 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30; do
				test -f marker || failed=$((failed + 1))
			done
		done
		wait; echo $failed`, "0")
}

func TestEverywhereShellPlumbingWorks(t *testing.T) {
	expect(t, everything(), `mkfifo p /tmp/plumbing; echo a >p & cat p; echo b >/tmp/plumbing & cat /tmp/plumbing
		bash -c 'cat <(echo c); test -p /dev/stdin </dev/null || echo d'; echo | { test -p /dev/stdin && echo e; }
		sh -c 'touch closed' <&- >&- 2>&-; ls closed
		printf 'all: x y\nx y:\n\t@$(MAKE) -s z\nz:\n\t@echo z\n' >Makefile; make -s -j3`, "a\nb\nc\nd\ne\nclosed\nz\nz")
}

func TestEverywhereAParentKilledInMidForkHangsNothing(t *testing.T) {
	expect(t, everything(), `for i in $(seq 30); do
			sh -c 'while :; do true & done' & sleep 0.00$i; kill -9 $!
		done 2>/dev/null; echo done`, "done")
}

// Scripts end their background jobs so, and the supervisor is in their group.
func TestEverywhereSignallingTheOwnGroupSparesTheSupervisor(t *testing.T) {
	expect(t, everything(), `trap '' TERM INT HUP; kill 0; kill -INT 0; kill -HUP 0; sleep 0.05; echo alive`, "alive")
}

func TestEverywhereAChrootChangesNothingForOthers(t *testing.T) {
	expect(t, everything(), `chroot /no/such/folder true 2>/dev/null || cat /proc/sys/kernel/osrelease >/tmp/release; cat /tmp/release`, "3.18.77-rt")
}

func TestEverywhereALinkThroughProcSelfIsTheCommands(t *testing.T) {
	expect(t, everything(), "echo 12 >f; ln -s /proc/self/cwd here; ln -s /dev/fd/9 nine; stat -Lc %s here/f nine 9<f", "3\n3")
}

// pthread_setname_np and every JVM write to these.
func TestEverywhereAProcessMayWriteItsOwnSettings(t *testing.T) {
	_, trace := shellIn(t, t.TempDir(), everything(), "echo name >/proc/self/task/$$/comm; echo 0x37 >/proc/self/coredump_filter")
	if len(trace.Denials) > 0 {
		t.Errorf("denials: %v", trace.Denials)
	}
}

func TestEverywhereASignalBeforeTheStartArrives(t *testing.T) {
	signals := make(chan os.Signal, 1)
	signals <- syscall.SIGTERM
	trace, err := sandbox.Run(t.Context(), everything(), sandbox.Command{Args: []string{"sleep", "20"}, Dir: "/", Signals: signals})
	if err != nil || trace.Signal != syscall.SIGTERM {
		t.Errorf("got %+v and %v", trace, err)
	}
}

func TestEverywhereTimersAreAsExactAsOutside(t *testing.T) {
	outside := strconv.Itoa(must(unix.PrctlRetInt(unix.PR_GET_TIMERSLACK, 0, 0, 0, 0)))
	expect(t, everything(), "sleep 0.3; cat /proc/self/timerslack_ns", outside)
}
