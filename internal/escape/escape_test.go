package escape

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestLine(t *testing.T) {
	for line, want := range map[string]string{
		"  ::error::x":                 `  \x3a:error::x`,
		"a ##[error] ##vso[task.x]":    `a ##\x5berror] ##vso\x5btask.x]`,
		"##teamcity[buildStatus x='']": `##teamcity\x5bbuildStatus x='']`,
		"std::vector ## [1]":           "std::vector ## [1]",
	} {
		if got := Line(line); got != want {
			t.Errorf("%q became %q, want %q", line, got, want)
		}
	}
}

func TestJSONDecodesToTheSameText(t *testing.T) {
	const text = "é\u009b2J\x7f\u202e\\##[error]\n"
	var out strings.Builder
	if err := json.NewEncoder(JSON(&out)).Encode(text); err != nil {
		t.Fatal(err)
	}
	var back string
	if err := json.Unmarshal([]byte(out.String()), &back); err != nil || back != text {
		t.Errorf("%s decodes to %q, %v", &out, back, err)
	}
	if strings.ContainsAny(out.String(), "\u009b\x7f\u202e[") {
		t.Errorf("%q is not escaped", &out)
	}
}
