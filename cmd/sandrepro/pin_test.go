package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/sandrepro/sandrepro/internal/testhost"
)

// The two callers differ in rights, user, umask, locale, zone, CPU mask and HOSTNAME.
func TestPinnedLeakyBuildsComeOutEqual(t *testing.T) {
	t.Parallel()
	callers := map[string]string{
		"docker": "umask 022; export TZ=UTC LC_ALL=C HOSTNAME=one; exec",
		"user":   "umask 077; export TZ=Asia/Tokyo LC_ALL=C.UTF-8 HOSTNAME=other; ulimit -Sn 999; exec nice taskset -c 0",
	}
	for _, name := range []string{
		"domain_host-three-archives-deep", "umask-tar-modes", "locales-sort-symbols", "timezone-fixed-epoch-local", "user_group-tar-owner",
		"num_cpus-xz-threads", "home-config-default", "environment-shell-dump", "exec_path-wrapper", "time-c-date-macro",
		"domain_host-addresses-and-memory", "cpu_model-march-native", "filesystem-du-in-installer",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			compare := exec.Command(installedProgram(), "diff")
			for hostName, prelude := range callers {
				where, _ := testhost.Named(hostName)
				command := where.Command("sh", "-c", prelude+" sandrepro run --pin ./build.sh")
				command.Dir, command.Env = copyCase(t, where, name), append(os.Environ(), hostEnvironment(where)...)
				if output, err := command.CombinedOutput(); err != nil {
					t.Fatalf("%s: %v: %s", hostName, err, output)
				}
				compare.Args = append(compare.Args, filepath.Join(command.Dir, "out"))
			}
			if output, err := compare.CombinedOutput(); err != nil {
				t.Errorf("%v: %s", err, output)
			}
		})
	}
}
