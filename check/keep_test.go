package check

import (
	"strings"
	"testing"
)

func TestKeptNamesStayInTheFolderAndApart(t *testing.T) {
	for artifacts, want := range map[string]string{
		"out/app ..data/x":          "out/app ..data/x",
		"../a.deb ../b.deb":         "a.deb b.deb",
		"app ../app ../../../app":   "app _parent/app _parent/_parent/_parent/app",
		"../app ../../app ../x/app": "app _parent/app x/app",
	} {
		if got := strings.Join(keptNames(strings.Fields(artifacts)), " "); got != want {
			t.Errorf("%s: got %s, want %s", artifacts, got, want)
		}
	}
}
