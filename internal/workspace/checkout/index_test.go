package checkout

import (
	"bytes"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"
)

// realIndex has git write an index of three files, all dated 1000.
func realIndex(t testing.TB, version string) (dir string, index []byte) {
	t.Helper()
	dir = t.TempDir()
	git(t, dir, "git init -q; mkdir d; touch -d @1000 d/"+strings.Repeat("long", 50)+" edited kept; git add .; "+
		"git update-index --skip-worktree edited; git update-index --index-version "+version)
	index, err := os.ReadFile(dir + "/.git/index")
	if err != nil {
		t.Fatal(err)
	}
	return dir, index
}

func git(t testing.TB, dir, script string) string {
	t.Helper()
	command := exec.Command("sh", "-ec", script)
	command.Dir, command.Env = dir, []string{"PATH=" + os.Getenv("PATH")}
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return string(output)
}

func someDates(path string) (was, is time.Time, ok bool) {
	if path == "edited" {
		return time.Unix(1001, 0), time.Unix(2001, 0), true
	}
	return time.Unix(1000, 0), time.Unix(2000, 7), true
}

func TestGitReadsARedatedIndex(t *testing.T) {
	for _, version := range []string{"3", "4"} {
		dir, index := realIndex(t, version)
		if err := os.WriteFile(dir+"/.git/index", redate(index, false, someDates), 0o644); err != nil {
			t.Fatal(err)
		}
		if got := git(t, dir, "git fsck 2>/dev/null; git ls-files --debug | sed -n 's/ *mtime: //p'"); got != "2000:7\n0:0\n2000:7\n" {
			t.Errorf("version %s has the mtimes %q", version, got)
		}
	}
}

func FuzzRedate(f *testing.F) {
	for _, version := range []string{"3", "4"} {
		_, index := realIndex(f, version)
		f.Add(index, false)
	}
	f.Fuzz(func(t *testing.T, index []byte, isSHA256 bool) {
		before := bytes.Clone(index)
		if after := redate(index, isSHA256, someDates); len(after) != len(index) || !bytes.Equal(before, index) {
			t.Error("the index changed its size, or the original was written")
		}
	})
}

func FuzzParseFiles(f *testing.F) {
	f.Add("? new\x00? nested/\x00H 160000 ab 0\tlib\x00M 100644 cd 1\ta\tb\x00")
	f.Fuzz(func(t *testing.T, output string) {
		files := parseFiles(output)
		for _, path := range files.Nested {
			if _, listed := files.Tracked[path]; !listed || !strings.Contains(output, path) {
				t.Errorf("%q is not listed", path)
			}
		}
	})
}
