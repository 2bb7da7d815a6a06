package debian

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const sampleDsc = `Format: 3.0 (native)
Source: tiny
Version: 1.0
Checksums-Sha256:
 ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad 3 tiny_1.0.tar.xz
Files:
 900150983cd24fb0d6963f7d28e17f72 3 tiny_1.0.tar.xz
`

func writeTree(t *testing.T, files map[string]string) string {
	t.Helper()
	tree := t.TempDir()
	for name, text := range files {
		path := filepath.Join(tree, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return tree
}

func TestDscIsCheckedAgainstItsFiles(t *testing.T) {
	for _, c := range []struct{ dsc, name, content, want string }{
		{clearsigned(sampleDsc), "tiny_1.0.tar.xz", "abc", ""},
		{sampleDsc, "tiny_1.0.tar.xz", "abd", "wrong source checksum"},
		{sampleDsc, "tiny_1.0.tar.xz", "ab", "2 bytes, where 3 are recorded"},
		{strings.Replace(sampleDsc, " 9001", " 9002", 1), "tiny_1.0.tar.xz", "abc", "MD5"},
		{sampleDsc, "other", "abc", "tiny_1.0.tar.xz: no such file"},
		{sampleDsc[:len(sampleDsc)-4], "tiny_1.0.tar.xz", "abc", "truncated"},
	} {
		folder := writeTree(t, map[string]string{"tiny.dsc": c.dsc, c.name: c.content})
		_, err := readDsc(filepath.Join(folder, "tiny.dsc"), folder)
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s holding %q: got %v, want %q", c.name, c.content, err, c.want)
		}
	}
}

func TestTreeIsNamedByItsChangelog(t *testing.T) {
	got, err := readTree(writeTree(t, map[string]string{"debian/changelog": "\nlibx++ (2:1.0~rc1-3) unstable; urgency=low\n"}))
	if err != nil || got.String() != "libx++ 2:1.0~rc1-3" {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestBinNMUEntryFollowsNoLinkOutOfTheTree(t *testing.T) {
	outside := writeTree(t, map[string]string{"changelog": "mine"})
	tree := t.TempDir()
	if err := os.Symlink(outside, filepath.Join(tree, "debian")); err != nil {
		t.Fatal(err)
	}
	err := addChangelogEntry(tree, "entry")
	if text, _ := os.ReadFile(filepath.Join(outside, "changelog")); err == nil || string(text) != "mine" {
		t.Errorf("the file outside holds %q; error %v", text, err)
	}
}
