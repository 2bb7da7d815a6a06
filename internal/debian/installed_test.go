package debian

import (
	"slices"
	"testing"

	"github.com/sandrepro/sandrepro/report"
)

const sampleStatus = `Package: libc6
Status: install ok installed
Architecture: i386
Version: 2.36-8

Package: libc6
Status: install ok installed
Architecture: amd64
Version: 2.36-9

Package: base-files
Status: hold ok installed
Architecture: amd64
Version: 0:12.4+deb12u5

Package: make
Status: deinstall ok config-files
Architecture: amd64
Version: 1:4.3-4.1

Package: dpkg
Status: install ok installed
Architecture: amd64
Version: 1.21.22
`

func TestDepartures(t *testing.T) {
	system, err := parseStatus([]byte(sampleStatus))
	if err != nil {
		t.Fatal(err)
	}
	want := []report.Dependency{{Package: "libc6:i386", Recorded: "2.36-9", Installed: "2.36-8"}, {Package: "make", Recorded: "1:4.3-4.1"}}
	if got := system.departures(sampleRecord(t).dependencies); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if got := system.versions["libc6"].String(); got != "2.36-9" {
		t.Errorf("a name with no architecture gives %s, which is not the native package", got)
	}
}

func TestUnmetRelationsAreToldApart(t *testing.T) {
	got := parseUnmet([]string{
		"dpkg-checkbuilddeps: warning: something else",
		"dpkg-checkbuilddeps: error: Unmet build dependencies: a (>= 1) b:native | c (<< 2) | d e",
		"dpkg-checkbuilddeps: error: Build conflicts: f",
	})
	if want := []string{"a (>= 1)", "b:native | c (<< 2) | d", "e", "to be removed: f"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
