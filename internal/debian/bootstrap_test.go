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
