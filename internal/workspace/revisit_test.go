package workspace

import (
	"strings"
	"testing"

	"github.com/sandrepro/sandrepro/sandbox"
	"github.com/sandrepro/sandrepro/variations"
)

func TestAVisitSeesAnotherCloneAndLeavesNoneOfIt(t *testing.T) {
	const look = "git rev-parse --abbrev-ref HEAD; git branch | wc -l; git diff-index HEAD; test $(stat -c %Y a) -lt 1600000000 && echo old || echo new"
	w := open(t, Options{Source: made(t, "touch a; git init -qb main; git add a; GIT_COMMITTER_DATE='1600000000 +0000' git commit -qm a")})
	c := newCopy(t, w, usualLayout(w))
	run(t, c, "touch out")
	other := usualLayout(w)
	other.Clone = variations.Clone{Branch: "other", User: "u", Email: "e", Abbrev: 9, Old: true}
	for _, step := range []struct {
		layout Layout
		want   string
	}{{other, "other 2 old"}, {usualLayout(w), "main 1 new"}} {
		var output strings.Builder
		visit := c.Visit(step.layout)
		command := sandbox.Command{Args: []string{"sh", "-ec", look}, Dir: visit.Seen.Tree, Env: visit.Environment(nil), Stdout: &output, Stderr: &output}
		if _, err := visit.Run(t.Context(), sandbox.Policy{}, command); err != nil {
			t.Fatal(err)
		}
		wantWords(t, strings.Fields(output.String()), step.want)
	}
}
