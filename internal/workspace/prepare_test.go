package workspace

import (
	"strings"
	"testing"

	"github.com/sandrepro/sandrepro/sandbox"
)

func TestPrepare(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	for name, test := range map[string]struct{ setup, prepare, script, want string }{
		"objects go":       {"echo 'int a;' > a.c", "mkdir vendor; cc -c a.c; cp a.o vendor; touch a.h", "ls . vendor", ".: a.c a.h vendor vendor: a.o"},
		"downloads stay":   {"", "cp /bin/true tool; mkdir -p ~/.tool ~/.cache/zig; touch ~/.tool/x", "ls; ls -A ~ ~/.tool/x | sed 's,/.*,,'", "tool .tool"},
		"home is writable": {"", "mkdir -p ~/.cache/deps; echo 1 | tee ~/.cache/deps/a ~/rc", "echo 2 | tee -a ~/.cache/deps/a ~/rc; cat ~/.cache/deps/a ~/rc", "2 1 2 1 2"},
		"unknown cache":    {"echo 'int a;' > a.c", "mkdir -p ~/.cache/new; cc -c a.c -o ~/.cache/new/a", "ls -A ~", ""},
		"caches go":        {"", "mkdir -p target; touch a target/.rustc_info.json", "ls", "a"},
		"ignored stays":    {"echo deps > .gitignore; " + commit, "mkdir deps; touch deps/a; git tag v2", "ls deps; git tag; git diff-index HEAD", "a v1 v2"},
		"modes are fresh":  {"touch a; chmod 600 a", "touch b; chmod 600 b", "stat -c %a a b", "600 644"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := open(t, Options{Source: made(t, test.setup), Mounts: sandbox.Probe().Mounts})
			_, trace, err := w.Prepare(t.Context(), sandbox.Policy{}, sandbox.Command{Args: []string{"sh", "-ec", test.prepare}})
			if err != nil || trace.ExitCode != 0 {
				t.Fatal(trace, err)
			}
			b := newCopy(t, w, usualLayout(w))
			wantWords(t, strings.Fields(run(t, b, test.script)), test.want)
			wantWords(t, b.written(), "")
		})
	}
}
