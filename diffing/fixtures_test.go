package diffing

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/sandrepro/sandrepro/diffing/internal/blob"
)

// item is a member of an archive that a test makes.
type item struct {
	name  string
	data  []byte
	mtime int64
}

const epoch = 1_700_000_000

func text(name, content string) item { return item{name: name, data: []byte(content)} }

func must(err error) {
	if err != nil {
		panic(err)
	}
}

func put(w io.Writer, data []byte) {
	_, err := w.Write(data)
	must(err)
}

func makeTar(items ...item) []byte {
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	for _, m := range items {
		must(w.WriteHeader(&tar.Header{Name: m.name, Size: int64(len(m.data)), Mode: 0o644, ModTime: time.Unix(epoch+m.mtime, 0)}))
		put(w, m.data)
	}
	must(w.Close())
	return out.Bytes()
}

func makeZip(items ...item) []byte {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for _, m := range items {
		content, err := w.CreateHeader(&zip.FileHeader{Name: m.name, Method: zip.Deflate, Modified: time.Unix(epoch+m.mtime, 0).UTC()})
		must(err)
		put(content, m.data)
	}
	must(w.Close())
	return out.Bytes()
}

func makeAr(items ...item) []byte {
	out := []byte("!<arch>\n")
	for _, m := range items {
		out = fmt.Appendf(out, "%-16s%-12d%-6d%-6d%-8o%-10d`\n%s", m.name+"/", epoch+m.mtime, 0, 0, 0o644, len(m.data), m.data)
		out = append(out, "\n"[:len(m.data)%2]...)
	}
	return out
}

func makeCpio(items ...item) []byte {
	var out []byte
	pad := func() { out = append(out, make([]byte, -len(out)&3)...) }
	for _, m := range slices.Concat(items, []item{{name: "TRAILER!!!"}}) {
		out = fmt.Appendf(out, "070701%08x%08x%016x%08x%08x%08x%032x%08x%08x%s\x00", 0, 0o100644, 0, 1, epoch+m.mtime, len(m.data), 0, len(m.name)+1, 0, m.name)
		pad()
		out = append(out, m.data...)
		pad()
	}
	return out
}

func gzipWith(data []byte, level int, header gzip.Header) []byte {
	var out bytes.Buffer
	w, err := gzip.NewWriterLevel(&out, level)
	must(err)
	w.Header = header
	put(w, data)
	must(w.Close())
	return out.Bytes()
}

func makeGzip(data []byte) []byte { return gzipWith(data, gzip.BestSpeed, gzip.Header{}) }

func makeZstd(data []byte) []byte { return zstd.EncodeTo(nil, data) }

// toolEnvironment keeps only where the tools are. Variables such as TAR_OPTIONS,
// XZ_OPT and SOURCE_DATE_EPOCH would change what they write.
func toolEnvironment() []string {
	env := []string{"TZ=UTC", "LC_ALL=C"}
	for name := range strings.FieldsSeq("PATH HOME TMPDIR GOROOT GOCACHE XDG_CACHE_HOME PYENV_ROOT PYENV_VERSION LD_LIBRARY_PATH") {
		if value, set := os.LookupEnv(name); set {
			env = append(env, name+"="+value)
		}
	}
	return env
}

// shell runs a script in a new folder and returns the folder.
func shell(t testing.TB, script string) string {
	t.Helper()
	folder := t.TempDir()
	command := exec.Command("bash", "-euo", "pipefail", "-c", "umask 022\n"+script)
	command.Dir, command.Env = folder, toolEnvironment()
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return folder
}

// shellPair runs a script once with s=a and once with s=b, and returns the files named $s.
func shellPair(t testing.TB, script string) (a, b []byte) {
	t.Helper()
	folder := shell(t, `pick() { if [ $s = a ]; then echo "$1"; else echo "$2"; fi; }
for s in a b; do`+"\n"+script+"\ndone")
	a, err := os.ReadFile(filepath.Join(folder, "a"))
	must(err)
	b, err = os.ReadFile(filepath.Join(folder, "b"))
	must(err)
	return a, b
}

// diff compares two contents and checks what must hold of every result.
func diff(t testing.TB, a, b []byte, opts Options) File {
	t.Helper()
	c := newComparison(context.Background(), opts)
	c.compareBlobs(blob.Of(a), blob.Of(b))
	file, err := c.conclude(File{Path: "file"})
	if err != nil {
		t.Fatal(err)
	}
	if equal := bytes.Equal(a, b); equal != (len(file.Differences) == 0) || !equal && file.Differences[0].Follows {
		t.Fatalf("equal bytes: %t, but the differences are %+v", equal, file.Differences)
	}
	for _, d := range file.Differences {
		for _, s := range []Side{d.First, d.Second} {
			if s.Start < 0 || s.Start > s.End || s.End > len(s.Data) {
				t.Fatalf("the range %d:%d lies outside %d bytes in %s", s.Start, s.End, len(s.Data), heading(d))
			}
		}
	}
	return file
}

// causes lists the differences that follow from no other, one a line, as
// "inside: what: first | second".
func causes(file File) []string {
	var lines []string
	for _, d := range file.Differences {
		if d.Follows {
			continue
		}
		what := strings.TrimSpace(string(d.Format) + " " + string(d.Field))
		if d.Kind != Metadata {
			what = string(d.Kind)
		}
		if d.Reordered {
			what += " reordered"
		}
		if d.Count > 0 {
			what += fmt.Sprintf(" x%d", d.Count)
		}
		show := func(s Side) string {
			if d.Kind == Binary {
				run := printableRun(s.Data, span{s.Start, s.End}, span{0, len(s.Data)})
				return printable(string(s.Data[run.from:run.to]))
			}
			return printable(strings.TrimSuffix(string(s.Data), "\n"))
		}
		lines = append(lines, fmt.Sprintf("%s: %s: %s | %s", strings.Join(d.Inside, " > "), what, show(d.First), show(d.Second)))
	}
	return lines
}

// wantCauses fails unless each cause matches its pattern, in which * stands for any text.
func wantCauses(t *testing.T, file File, patterns ...string) {
	t.Helper()
	got := causes(file)
	if !slices.EqualFunc(got, patterns, matches) {
		t.Errorf("got\n  %s\nwant\n  %s", strings.Join(got, "\n  "), strings.Join(patterns, "\n  "))
	}
}

func matches(line, pattern string) bool {
	prefix, rest, wild := strings.Cut(pattern, "*")
	line, found := strings.CutPrefix(line, prefix)
	if !found || !wild {
		return found && line == ""
	}
	for i := range len(line) + 1 {
		if matches(line[i:], rest) {
			return true
		}
	}
	return false
}
