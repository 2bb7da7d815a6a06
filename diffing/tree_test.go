package diffing

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/sandrepro/sandrepro/diffing/internal/blob"
)

func rendered(result *Result) string {
	var out strings.Builder
	must(result.WriteText(&out))
	return out.String()
}

func TestFolders(t *testing.T) {
	folder := shell(t, `mkdir a b a/kind; cd a
echo same >same; echo 1 >text; echo x >tool; ln -s here link; echo moved >old; echo first only >gone; mkfifo pipe; echo 1 >$'\e[2J\xff'
cd ../b
echo same >same; echo 2 >text; echo x >tool; ln -s there link; echo moved >new; touch kind; mkfifo pipe; echo $'\e]0;x\a' >$'\e[2J\xff'
chmod +x tool; chmod 600 same; touch -d @0 same`)
	result, err := Compare(t.Context(), folder+"/a", folder+"/b", Options{})
	must(err)
	const want = `\x1b[2J\xff
  line 1
    - 1
    + \x1b]0;x\a
gone: only in the first
kind
  type
    - directory
    + file
link
  link target
    - here
    + there
old and new
  name
    - old
    + new
text
  line 1
    - 1
    + 2
tool
  executable
    - no
    + yes
`
	if got := rendered(result); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestOnlyListedPathsCount(t *testing.T) {
	folder := shell(t, `mkdir a b; echo 1 >a/x; echo 2 >b/x; echo 1 | tee a/y >b/y`)
	compare := func(paths ...string) (*Result, error) {
		return CompareTrees(t.Context(), Tree{Root: folder + "/a", Paths: paths}, Tree{Root: folder + "/b", Paths: paths}, Options{})
	}
	if result, err := compare("y"); err != nil || !result.Equal() {
		t.Errorf("got %+v, %v", result, err)
	}
	if _, err := compare("y", "missing"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing path gave %v", err)
	}
}

func TestTroubleIsNeverAVerdict(t *testing.T) {
	folder := t.TempDir()
	a, b := filepath.Join(folder, "a"), filepath.Join(folder, "b")
	must(os.WriteFile(a, makeZstd(append(make([]byte, 2*blob.SpoolMemory), 1)), 0o600))
	must(os.WriteFile(b, makeZstd(append(make([]byte, 2*blob.SpoolMemory), 2)), 0o600))
	if _, err := Compare(t.Context(), a, b, Options{TempDir: folder + "/missing"}); err == nil || !strings.Contains(err.Error(), "TMPDIR") {
		t.Errorf("without a temporary folder: %v", err)
	}
	if _, err := Compare(t.Context(), a, folder, Options{}); err == nil || !strings.Contains(err.Error(), "two files or two folders") {
		t.Errorf("a file and a folder: %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Compare(ctx, a, b, Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: %v", err)
	}
}

func TestResultSurvivesJSON(t *testing.T) {
	a := makeTar(item{"x", []byte("\x00\xff\x01"), 0}, text("y", "caf\xc3\xa9\n"))
	b := makeTar(item{"x", []byte("\x00\xfe\x01"), 9}, text("y", "caf\xe9\n"))
	result := Result{Files: []File{diff(t, a, b, Options{})}}
	data, err := json.Marshal(result)
	must(err)
	var back Result
	must(json.Unmarshal(data, &back))
	if !reflect.DeepEqual(result, back) {
		t.Errorf("%s came back as %+v", data, back)
	}
}

func TestTextReportCountsWhatItLeavesOut(t *testing.T) {
	result := &Result{Files: []File{diff(t, []byte(strings.Repeat("1\n", 3000)), []byte(strings.Repeat("2\n", 3000)), Options{})}}
	if got := rendered(result); strings.Count(got, "\n") != 77 || !strings.HasSuffix(got, "... and 2975 more differences\n") {
		t.Errorf("got\n%s", got)
	}
}

func TestDigestsOfOtherFilesAreMarked(t *testing.T) {
	folder := shell(t, `for s in a b; do mkdir -p $s/p/DEBIAN $s/dbg; cd $s
echo "const char s[$([ $s = a ] && echo 20 || echo 9000)] = \"built on $s$s$s\"; int _start(void) { return *s; }" >../x.c
gcc -g -fdebug-prefix-map=$PWD=. -nostdlib -static -Wl,--build-id ../x.c -o p/app
id=$(readelf -n p/app | awk '/Build ID/ {print $3}'); debug=dbg/.build-id/${id::2}/${id:2}.debug
mkdir -p ${debug%/*}; objcopy --only-keep-debug p/app $debug; objcopy -g --add-gnu-debuglink=$debug p/app
tar --mtime=@0 -cf debug.tar dbg; sha256sum $debug >debug.sums; rm -r dbg
printf 'Package: x\nVersion: 1\nArchitecture: all\nInstalled-Size: %s\nMaintainer: x\nBuild-Ids: %s\nDescription: x\n' $(wc -c <p/app) $id >p/DEBIAN/control
SOURCE_DATE_EPOCH=1 dpkg-deb -Zgzip -b p x.deb; rm -r p
echo " $(md5sum <x.deb | cut -c-32) $(wc -c <x.deb) misc x.deb" >x.changes
echo "etag=$(sha256sum <x.deb | cut -c-20)" >etag
echo "$(sha1sum x.deb) on $s" >mixed; echo $s | sha256sum >other
cd ..; done`)
	result, err := Compare(t.Context(), folder+"/a", folder+"/b", Options{})
	must(err)
	var own []string
	for _, file := range result.Files {
		for _, d := range file.Differences {
			if name := strings.Join(holderOf(file.Path, d), ">"); !d.Follows && d.DigestOf == nil && !strings.HasSuffix(name, ".debug") {
				own = append(own, name)
			}
		}
	}
	if want := []string{"mixed", "other", "x.deb>data.tar.gz>./app"}; !slices.Equal(slices.Compact(own), want) {
		t.Errorf("%q stand alone, want %q:\n%s", own, want, rendered(result))
	}
}
