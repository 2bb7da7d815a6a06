package debian

import (
	"slices"
	"strings"
	"testing"
)

func TestBootstrapAsksForTheRecordedVersions(t *testing.T) {
	r := sampleRecord(t)
	command := bootstrapCommand(r, "/tmp/a b/pins")
	for _, want := range []string{
		"--architectures=amd64,i386",
		"--setup-hook=upload '/tmp/a b/pins' /etc/apt/preferences.d/recorded-versions",
		"--include=base-files=12.4+deb12u5", "--include=libc6:i386=2.36-9", "--include=make=1:4.3-4.1",
	} {
		if !slices.Contains(command, want) {
			t.Errorf("%q is not in %q", want, command)
		}
	}
	if pins, want := aptPreferences(r.dependencies), "Package: make\nPin: version 1:4.3-4.1\nPin-Priority: 1001\n"; !strings.Contains(pins, want) {
		t.Errorf("%q is not in %q", want, pins)
	}
}

func TestUsrIsMergedAsRecorded(t *testing.T) {
	for _, c := range []struct{ installed, taint, want string }{
		{"base-files (= 12.4), usr-is-merged (= 35)", "", "--hook-dir=no-merged-usr"},
		{"base-files (= 12.4), usr-is-merged (= 35)", mergedUsr, "--hook-dir=merged-usr"},
		{"base-files (= 12.4), usrmerge (= 35)", mergedUsr, ""},
		{"base-files (= 11.1)", "", ""},
		{"base-files (= 11.1)", mergedUsr, "--setup-hook=merged-usr/setup00.sh"},
		{"base-files (= 13.8), usr-is-merged (= 39)", "", ""},
	} {
		dependencies, err := parseDependencies(c.installed)
		if err != nil {
			t.Fatal(err)
		}
		hooks := record{dependencies: dependencies, taints: strings.Fields(c.taint)}.usrHooks()
		if got := strings.ReplaceAll(strings.Join(hooks, " "), "/usr/share/mmdebstrap/hooks/", ""); got != c.want {
			t.Errorf("%s, tainted by %q: got %q, want %q", c.installed, c.taint, got, c.want)
		}
	}
}
