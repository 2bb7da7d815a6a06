package debian

import (
	"crypto"
	"strings"
	"testing"

	"github.com/sandrepro/sandrepro/report"
)

func TestJudge(t *testing.T) {
	file := func(sum string) []listedFile {
		return []listedFile{{"x.deb", 1, map[crypto.Hash]string{crypto.SHA256: sum}}}
	}
	doubt := &report.Error{Cause: "other dependencies"}
	for _, c := range []struct {
		why               string
		rebuilt, recorded []listedFile
		doubt             *report.Error
		want              report.Verdict
	}{
		{"equal", file("a"), file("a"), nil, report.Reproducible},
		{"equal under other dependencies", file("a"), file("a"), doubt, report.Reproducible},
		{"unequal", file("b"), file("a"), nil, report.Unreproducible},
		{"not built", nil, file("a"), nil, report.Unreproducible},
		{"unequal under other dependencies", file("b"), file("a"), doubt, report.CouldNotTell},
		{"the package is not what was recorded and rebuilt", file("b"), file("b"), doubt, report.Unreproducible},
	} {
		if got, err := judge(file("a"), c.rebuilt, c.recorded, c.doubt); got != c.want || (err != nil) != (got == report.CouldNotTell) {
			t.Errorf("%s: got %s, %v; want %s", c.why, got, err, c.want)
		}
	}
}

func TestDoubt(t *testing.T) {
	r := sampleRecord(t)
	if doubt := r.doubt(r, nil, true); doubt != nil {
		t.Errorf("all is as recorded, yet: %v", doubt)
	}
	pathless := r
	pathless.path = ""
	for want, doubt := range map[string]*report.Error{
		"arm64, not amd64":        r.doubt(record{buildArchitecture: "arm64"}, nil, false),
		"tainted by " + mergedUsr: r.doubt(record{buildArchitecture: "amd64", taints: []string{mergedUsr}}, nil, false),
		"with no .buildinfo":      record{}.doubt(r, nil, false),
		"records no Build-Path":   pathless.doubt(r, nil, true),
	} {
		if doubt == nil || !strings.Contains(doubt.Cause, want) {
			t.Errorf("got %v, want %q", doubt, want)
		}
	}
}

func TestJudgeSignature(t *testing.T) {
	const good = "[GNUPG:] NEWSIG\n[GNUPG:] GOODSIG AB12 Example <tiny@example.org>\n"
	for _, c := range []struct {
		status    string
		succeeded bool
		want      report.Signature
	}{
		{good, true, report.Signature{Status: report.SignatureGood, Detail: "Example <tiny@example.org>, key AB12"}},
		{good, false, report.Signature{Status: report.SignatureBad, Detail: "it is missing or cannot be read"}},
		{"[GNUPG:] REVKEYSIG AB12 Example\n", true, report.Signature{Status: report.SignatureBad, Detail: "its key was revoked (key AB12)"}},
	} {
		if got := judgeSignature(c.status, c.succeeded); got != c.want {
			t.Errorf("%q: got %v, want %v", c.status, got, c.want)
		}
	}
}
