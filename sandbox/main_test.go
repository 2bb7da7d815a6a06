package sandbox_test

import (
	"bytes"
	"flag"
	"fmt"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/internal/testhost"
	"github.com/sandrepro/sandrepro/sandbox"
)

// toolsVariable names the folder of test programs. It is set from outside where the
// tests run again on another host, or on a machine with no compiler.
const toolsVariable = "SANDBOX_TEST_TOOLS"

// noDetoursVariable has the tests run without detours, which must change no answer.
const noDetoursVariable = "SANDBOX_TEST_NO_DETOURS"

var exhaustive = flag.Bool("all", false, "also run as a user and in Docker on a new kernel")

func TestMain(m *testing.M) {
	flag.Parse()
	if os.Getenv(toolsVariable) != "" || flag.Lookup("test.fuzz").Value.String() != "" {
		os.Exit(m.Run())
	}
	dir, err := os.MkdirTemp("", "tools")
	if err == nil {
		err = exec.Command("testdata/build-tools", dir).Run()
	}
	if err == nil {
		err = os.Setenv(toolsVariable, dir)
	}
	status := 1
	if err == nil {
		status = m.Run()
	} else {
		fmt.Println("cannot build the test programs: run make test, which installs their compilers:", err)
	}
	os.RemoveAll(dir)
	os.Exit(status)
}

// TestPlaces runs each test named TestEverywhere... again with fewer rights.
func TestPlaces(t *testing.T) {
	self, err := os.ReadFile("/proc/self/exe")
	binary := filepath.Join(os.Getenv(toolsVariable), "sandbox.test")
	if err != nil || os.WriteFile(binary, self, 0o755) != nil {
		t.Fatal("cannot copy the test binary:", err)
	}
	// One has mounts, where the machine does, and the other none.
	old := []testhost.Host{testhost.All()[1].Old(), testhost.Docker20().Old()}
	current := testhost.All()[1:]
	if !*exhaustive {
		current = slices.DeleteFunc(current, func(host testhost.Host) bool { return host.Name != "github" })
	}
	hosts := slices.Concat(current, old)
	for i, p := range hosts {
		t.Run(p.Name, func(t *testing.T) {
			t.Parallel()
			cmd := p.Command(binary, "-test.run=^TestEverywhere", "-test.v")
			cmd.Dir = "/"
			if i >= len(hosts)-len(old) {
				cmd.Env = append(os.Environ(), noDetoursVariable+"=1")
			}
			if out, err := cmd.CombinedOutput(); err != nil || !bytes.Contains(out, []byte("--- PASS")) {
				t.Errorf("%v\n%s", err, regexp.MustCompile(`(?m)^ *(=== |--- PASS).*\n`).ReplaceAll(out, nil))
			}
		})
	}
}

// future and past lie mid-day, so that no test sees a date change.
var (
	future = time.Date(2036, 7, 8, 12, 0, 0, 0, time.UTC)
	past   = time.Date(2001, 2, 3, 12, 0, 0, 0, time.UTC)
)

// everything lies about all that can be lied about.
func everything() sandbox.Policy {
	return sandbox.Policy{
		Name: "basalt", Uname: map[string]string{"release": "3.18.77-rt", "version": "#58 SMP", "domainname": "quarry.test"},
		Jobs: sandbox.Jobs{Order: sandbox.YoungestFirst}, Shell: "/bin/bash", Zone: "Asia/Tokyo",
		CPUModel: "Slate S7", FileSystem: sandbox.FileSystem{Type: unix.F2FS_SUPER_MAGIC, Size: 1 << 40, BlockSize: 8192},
		Identity: &sandbox.Identity{
			MachineID: "0123456789abcdef0123456789abcdef", BootID: "fedcba98-7654-4210-bedc-ba9876543210",
			MAC: [6]byte{2, 0x5a, 1, 2, 3, 4}, IP: netip.MustParseAddr("203.0.113.9"),
		},
		Resources: &sandbox.Resources{
			Memory: 3 << 30, Uptime: 50 * time.Hour, Load: 0.75, Nice: 7, Limits: map[int]sandbox.Limit{unix.RLIMIT_NOFILE: {Soft: 901, Hard: 1001}},
		},
		TimeStart: future, DirOrder: sandbox.Reversed, NumCPUs: 67, Record: sandbox.RecordReads,
		User: &sandbox.User{UID: 4242, GID: 4343, Name: "mason", Group: "masons", GECOS: "Stone Mason", Home: "/quarry", Shell: "/bin/dash"},
	}
}

func environment() []string {
	return []string{"PATH=" + os.Getenv(toolsVariable) + ":/usr/bin:/bin:/usr/sbin:/sbin:" + os.Getenv("PATH"), "LC_ALL=C", "TZ=UTC0"}
}

// shellIn runs a script in dir, which it may write, and returns its output.
func shellIn(t *testing.T, dir string, policy sandbox.Policy, script string) (string, *sandbox.Trace) {
	t.Helper()
	var out bytes.Buffer
	policy.Writable, policy.NoDetours = append(policy.Writable, dir), os.Getenv(noDetoursVariable) != ""
	trace, err := sandbox.Run(t.Context(), policy, sandbox.Command{
		Args: []string{"dash", "-ec", script}, Env: environment(), Dir: dir, Stdout: &out, Stderr: &out,
	})
	if err != nil || trace.ExitCode != 0 {
		t.Fatalf("%s\nfailed (%v):\n%s", script, err, &out)
	}
	return strings.TrimSpace(out.String()), trace
}

func expect(t *testing.T, policy sandbox.Policy, script, want string) {
	t.Helper()
	if got, _ := shellIn(t, t.TempDir(), policy, script); got != want {
		t.Errorf("%s\n got %q\nwant %q", script, got, want)
	}
}

// expectAnswer puts a question to the static C program, as 64 and as 32 bits.
func expectAnswer(t *testing.T, policy sandbox.Policy, setUp, question, want string) {
	t.Helper()
	for _, ask := range []string{"ask64", "ask32"} {
		expect(t, policy, setUp+"\n"+ask+" "+question, want)
	}
}
