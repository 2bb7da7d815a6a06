package debian

import (
	"strings"
	"testing"
)

const samplePatch = `Description: stamp the build
--- a/README
+++ b/README
@@ -1 +1,2 @@
 text
+++ b/src/Makefile
--- tiny.orig/src/Makefile	2024-01-01
+++ tiny/src/Makefile	2024-01-01
@@ -1,4 +1,6 @@
 all:
-  uname >k
+	uname >k
+	date >>stamp
+	hostname >h

 other:
`

func TestPatchOrigin(t *testing.T) {
	tree := writeTree(t, map[string]string{
		"debian/patches/series":          "# comment\nfix/stamp.patch -p1\nlater.patch\n",
		"debian/patches/fix/stamp.patch": samplePatch,
		"debian/patches/later.patch":     "diff --git a/src/Makefile b/src/Makefile\n--- a/src/Makefile\n+++ b/src/Makefile\n@@ -1 +1,2 @@\n+WHO = $(USER)\n all:\n",
		"src/Makefile":                   "WHO = $(USER)\nall:\n\tuname >k\n\tdate >>stamp\n\thostname >h\n\nother:\n\tdate >>stamp\n",
		"Makefile":                       "\thostname >h\n",
	})
	for _, c := range []struct {
		why, file string
		line      int
		want      string
	}{
		{"added by the last patch", "src/Makefile", 1, "debian/patches/later.patch:5"},
		{"context", "src/Makefile", 2, ""},
		{"only indented", "src/Makefile", 3, ""},
		{"added, and then shifted", "src/Makefile", 4, "debian/patches/fix/stamp.patch:13"},
		{"added, and like no other", "src/Makefile", 5, "debian/patches/fix/stamp.patch:14"},
		{"upstream's twin of an added line", "src/Makefile", 8, ""},
		{"the same text in another file", "Makefile", 1, ""},
		{"no line", "src/Makefile", 0, ""},
	} {
		if got := patchOrigin(tree, c.file, c.line); got != c.want {
			t.Errorf("%s: got %q, want %q", c.why, got, c.want)
		}
	}
}

func FuzzPatch(f *testing.F) {
	f.Add(samplePatch, "\thostname >h")
	f.Fuzz(func(t *testing.T, patch, line string) {
		at := addedAt(patch, "src/Makefile", []string{"all:\n", line + "\n"}, 1)
		if at > 0 && strings.Split(patch, "\n")[at-1] != "+"+line {
			t.Errorf("line %d of the patch does not add %q", at, line)
		}
	})
}
