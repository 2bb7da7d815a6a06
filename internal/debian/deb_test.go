package debian

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sandrepro/sandrepro/internal/debian/roots"
)

const sampleEntry = "tiny (1:1.0-2+b1) unstable; urgency=low, binary-only=yes\n\n  * Rebuild.\n\n -- Example <tiny@example.org>  Tue, 02 Jan 2024 12:00:00 +0000"

func TestPackageTellsOfItsBuild(t *testing.T) {
	tree := writeTree(t, map[string]string{
		"DEBIAN/control": "Package: libtiny1\nSource: tiny (1:1.0-2)\nVersion: 1:1.0-2+b1\nArchitecture: arm64\n" +
			"Built-For-Profiles: nodoc\nMaintainer: Example <tiny@example.org>\nDescription: tiny\n",
		"usr/share/doc/libtiny1/changelog.Debian.arm64": sampleEntry + "\n",
	})
	for _, compression := range []string{"xz", "zstd", "gzip", "none"} {
		// apt-get download names a file so.
		file := filepath.Join(t.TempDir(), "libtiny1_1%3a1.0-2+b1_arm64.deb")
		build := exec.Command("sh", "-ec", `chmod 755 DEBIAN; gzip -kf usr/share/doc/*/*.arm64; dpkg-deb -Z"$1" --build . "$0"`, file, compression)
		build.Dir, build.Env = tree, []string{roots.Path}
		if output, err := build.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
		r, err := readPackage(file)
		if err != nil {
			t.Fatal(err)
		}
		got := []string{r.source.String(), r.files[0].name, r.buildType(), r.binNMU, strings.Join(r.env, " ")}
		if want := []string{"tiny 1:1.0-2", "libtiny1_1.0-2+b1_arm64.deb", "any", sampleEntry, "DEB_BUILD_PROFILES=nodoc"}; !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", compression, got, want)
		}
		for size := r.files[0].size - 2; size >= 0; size -= 97 {
			if err := os.Truncate(file, size); err != nil {
				t.Fatal(err)
			}
			if _, err := readPackage(file); err == nil || !strings.Contains(err.Error(), "truncated") {
				t.Fatalf("%s, cut to %d bytes: %v", compression, size, err)
			}
		}
	}
}
