package debian

import (
	"crypto"
	_ "embed"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"
)

//go:embed testdata/tiny.buildinfo
var sampleBuildinfo string

// clearsigned wraps text in the armor of a signature, which is not checked.
func clearsigned(text string) string {
	return signedHeader + "\nHash: SHA512\n\n" + text + "\n-----BEGIN PGP SIGNATURE-----\n\naGVsbG8=\n" + signatureFooter + "\n"
}

func sampleRecord(t *testing.T) record {
	t.Helper()
	r, err := parseBuildinfo([]byte(sampleBuildinfo))
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestBuildinfoFields(t *testing.T) {
	r := sampleRecord(t)
	for _, c := range [][2]string{
		{r.source.String(), "tiny 1:1.0-2"},
		{r.source.stem(), "tiny_1.0-2"},
		{r.source.folder(), "tiny-1.0"},
		{r.binNMU, sampleEntry},
		{r.path, "/build/tiny-x1/tiny-1.0"},
		{r.buildType(), "binary"},
		{r.suite(), "bookworm"},
		{r.dependencies[1].name, "libc6:i386"},
		{r.dependencies[2].version.String(), "1:4.3-4.1"},
		{r.files[0].sums[crypto.MD5], "900150983cd24fb0d6963f7d28e17f72"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
	if want := []string{`CFLAGS=-DNAME="a b" -DSEP=\n`, "DEB_BUILD_OPTIONS=parallel=4", "SOURCE_DATE_EPOCH=1704196800"}; !slices.Equal(r.env, want) {
		t.Errorf("environment is %q, want %q", r.env, want)
	}
	if want := map[string]string{"release": "6.1.0-9-amd64", "version": "#1 SMP Debian 6.1.27-1 (2023-05-08)"}; !maps.Equal(r.uname(), want) {
		t.Errorf("uname is %q, want %q", r.uname(), want)
	}
}

func TestBuildinfoAsPeopleHaveIt(t *testing.T) {
	crlf := strings.NewReplacer("\n", "\r\n").Replace
	for name, text := range map[string]string{
		"clearsigned":           clearsigned(sampleBuildinfo),
		"CRLF":                  crlf(sampleBuildinfo),
		"clearsigned with CRLF": crlf(clearsigned(sampleBuildinfo)),
		"byte order mark":       byteOrderMark + clearsigned(sampleBuildinfo),
		"empty lines around":    "\n\n" + clearsigned(sampleBuildinfo) + "\n \n",
		"no last line end":      strings.TrimSpace(sampleBuildinfo),
		"trailing spaces":       strings.ReplaceAll(sampleBuildinfo, "\n", "  \n"),
		"other letter case":     strings.NewReplacer("Build-", "BUILD-", "Checksums-Sha", "checksums-SHA").Replace(sampleBuildinfo),
		"text after signature":  clearsigned(sampleBuildinfo) + "Build-Path: /elsewhere\n",
	} {
		if got, err := parseBuildinfo([]byte(text)); err != nil || !reflect.DeepEqual(got, sampleRecord(t)) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

// A cut file is refused, or else can never make a package look unreproducible.
func TestBuildinfoCutAnywhere(t *testing.T) {
	for _, whole := range []string{sampleBuildinfo, clearsigned(sampleBuildinfo)} {
		for n := range len(strings.TrimSpace(whole)) {
			r, err := parseBuildinfo([]byte(whole[:n]))
			if err == nil {
				if doubt := r.doubt(r, nil, false); doubt != nil {
					err = doubt
				}
			}
			if err == nil || !strings.Contains(err.Error(), "truncated") {
				t.Fatalf("cut after %q: %v", whole[max(0, n-40):n], err)
			}
		}
	}
}

func TestBuildinfoRefused(t *testing.T) {
	for _, c := range []struct{ old, new, want string }{
		{"Format: 1.0", "Format: 2.0", "only 1.x"},
		{"Source: tiny", "Source: ../tiny", "not a package name"},
		{"Source: tiny", "Source: --tiny", "not a package name"},
		{"(1:1.0-2)", "(1/../2)", "not a version"},
		{"3 tiny_1.0-2+b1_amd64.deb", "3 ../x.deb", "not a checksum, a size and a file name"},
		{"7f72 3", "7f72 4", "disagree"},
		{"Path: /build", "Path: build", "not absolute"},
		{"all amd64", "--all", "not an architecture"},
		{"make (= ", "make (>= ", "Installed-Build-Depends"},
		{"Build-Origin: Debian", "Build-path: /x", "given twice"},
		{"Environment:", "\nEnvironment:", "empty line"},
		{"Debian\n", "D\x00e\x00\n", "not UTF-8"},
	} {
		_, err := parseBuildinfo([]byte(strings.Replace(sampleBuildinfo, c.old, c.new, 1)))
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("with %q: got %v, want %q", c.new, err, c.want)
		}
	}
}

func TestEnvironmentValues(t *testing.T) {
	got, err := parseEnvironment("A=\"\"\nB=\"one\ntwo\"\nC=\"ends in \\\"\nD=\"x=\\\"y\\\"\"")
	if want := []string{"A=", "B=one\ntwo", `C=ends in \`, `D=x="y"`}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestBuildType(t *testing.T) {
	for architectures, want := range map[string]string{"all source": "all", "arm64": "any", "all amd64 source": "binary", "source": ""} {
		if got := (record{architectures: strings.Fields(architectures)}).buildType(); got != want {
			t.Errorf("%s: got %q, want %q", architectures, got, want)
		}
	}
}

func FuzzControlFiles(f *testing.F) {
	f.Add(sampleBuildinfo)
	f.Add(clearsigned(sampleDsc))
	f.Add(sampleStatus)
	f.Fuzz(func(t *testing.T, text string) {
		var names []string
		if r, err := parseBuildinfo([]byte(text)); err == nil {
			names = append(names, r.source.stem(), r.source.folder())
			for _, file := range r.files {
				names = append(names, file.name)
			}
		}
		if d, err := parseDsc([]byte(text)); err == nil {
			names = append(names, d.folder(), d.files[0].name)
		}
		for _, name := range names {
			if !isPlainName(name) {
				t.Errorf("%q would leave its folder", name)
			}
		}
		_, _ = parseStatus([]byte(text))
		parseUnmet([]string{"Unmet build dependencies: " + text})
	})
}
