package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/sandrepro/sandrepro/internal/testhost"
)

const (
	// hostVariable makes the sandrepro on a test's PATH run on that host.
	hostVariable = "SANDREPRO_TEST_HOST"
	// folderVariable names the folder that holds that sandrepro.
	folderVariable = "SANDREPRO_TEST_FOLDER"
)

var exhaustive = flag.Bool("all", false, "also run what testdata/slow.txt names, and each test of other hosts on all three")

// testsLike returns the cases or scripts that match a pattern, and the slow ones among them only with -all.
func testsLike(t *testing.T, pattern string) []string {
	tests, err := filepath.Glob(pattern)
	if len(tests) == 0 {
		t.Fatalf("nothing matches %s: %v", pattern, err)
	}
	if *exhaustive {
		return tests
	}
	slow, err := os.ReadFile("../../testdata/slow.txt")
	if err != nil {
		t.Fatal(err)
	}
	names := strings.Fields(string(slow))
	return slices.DeleteFunc(tests, func(test string) bool {
		return slices.Contains(names, strings.TrimPrefix(test, "../../testdata/"))
	})
}

// otherHosts returns the hosts with fewer rights that a test runs on: the one whose turn it is, or with -all each.
func otherHosts(turn int) []testhost.Host {
	others := testhost.All()[1:]
	if *exhaustive {
		return others
	}
	return []testhost.Host{others[turn%len(others)]}
}

// TestMain installs the test binary as sandrepro, and under that name runs main.
// So the end-to-end tests meet the real program, and are run again when it changes.
func TestMain(m *testing.M) {
	if name := filepath.Base(os.Args[0]); name == "sandrepro" || name == "reprotest" {
		enterHost()
		main()
	}
	forgetCaller()
	folder, err := install()
	if err != nil {
		fmt.Fprintln(os.Stderr, "cannot install sandrepro for the tests:", err)
		os.Exit(1)
	}
	defer os.RemoveAll(folder)
	m.Run()
}

// forgetCaller drops all that the tests would inherit, but for where the tools are.
func forgetCaller() {
	kept := strings.Fields("PATH HOME TMPDIR GOROOT GOPATH GOMODCACHE GOCACHE GOENV GOPROXY GOTOOLCHAIN GOCOVERDIR " +
		"CARGO_HOME RUSTUP_HOME RUSTUP_TOOLCHAIN JAVA_HOME PYENV_ROOT PYENV_VERSION NVM_DIR LD_LIBRARY_PATH")
	for _, pair := range os.Environ() {
		if name, _, _ := strings.Cut(pair, "="); !slices.Contains(kept, name) {
			_ = os.Unsetenv(name) // It fails only for a name that no variable can have.
		}
	}
	syscall.Umask(0o022)
}

// install makes a folder that every host can use, with sandrepro in its bin.
func install() (string, error) {
	folder, err := os.MkdirTemp("", "e2e")
	if err != nil {
		return "", err
	}
	program, err := os.ReadFile("/proc/self/exe")
	bin := filepath.Join(folder, "bin")
	return folder, errors.Join(err,
		os.Chmod(folder, 0o777), os.Mkdir(bin, 0o755),
		os.WriteFile(filepath.Join(bin, "sandrepro"), program, 0o755),
		os.Setenv(folderVariable, folder),
	)
}

// installedProgram is the path of the tests' sandrepro.
func installedProgram() string { return filepath.Join(os.Getenv(folderVariable), "bin", "sandrepro") }

// enterHost runs the command line on the host that the environment names, if
// there is one, and then does not return.
func enterHost() {
	where, ok := testhost.Named(os.Getenv(hostVariable))
	if !ok || os.Unsetenv(hostVariable) != nil {
		return
	}
	command := where.Command(os.Args[0], os.Args[1:]...)
	command.Stdin, command.Stdout, command.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := command.Run(); command.ProcessState == nil {
		fmt.Fprintln(os.Stderr, err)
	}
	os.Exit(command.ProcessState.ExitCode())
}

// hostEnvironment is what a test on that host adds to its environment. All the
// tests of one user share a cache, so that the locale is compiled once.
func hostEnvironment(where testhost.Host) []string {
	folder, user := os.Getenv(folderVariable), "caller"
	path := filepath.SplitList(os.Getenv("PATH"))
	if where.Ordinary && os.Getuid() == 0 {
		user = "nobody"
		path = slices.DeleteFunc(path, func(entry string) bool { return strings.HasPrefix(entry, "/root/") })
	}
	return []string{
		"PATH=" + filepath.Join(folder, "bin") + ":" + strings.Join(path, ":"),
		"XDG_CACHE_HOME=" + filepath.Join(folder, "cache-of-"+user),
	}
}

// handOver makes a folder, and all in it, the property of the user of a host.
func handOver(where testhost.Host, folder string) error {
	if !where.Ordinary || os.Getuid() != 0 {
		return nil
	}
	return exec.Command("chown", "-R", fmt.Sprintf("%d:%[1]d", testhost.Nobody), folder).Run()
}
