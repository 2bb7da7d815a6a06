package workspace

import (
	"testing"
)

func TestWhatABuildWrote(t *testing.T) {
	const setup = "mkdir d e empty; echo 1 | tee a b d/f; echo 2 > e/f; ln -s a link; touch -d @5 a b d/f e/f"
	for script, want := range map[string]string{
		"cat a; chmod +x b; touch $HOME/x $TMPDIR/x; rm d/f": "",
		"echo 1 > a":                        "a",
		"echo 1 > a; touch -d @5 a":         "a",
		"ln a hard":                         "hard",
		"ln -sf b link":                     "link",
		"rm -r d; mv e d":                   "d/f",
		"rm a; mkdir a new":                 "a new",
		"touch ../beside":                   "../beside",
		"mkdir x; touch x/y; chmod 0 x/y x": "x/y",
	} {
		t.Run(script, func(t *testing.T) {
			t.Parallel()
			wantWords(t, built(t, Options{Source: made(t, setup)}, script).written(), want)
		})
	}
}

func TestArtifacts(t *testing.T) {
	for name, test := range map[string]struct {
		setup, script string
		options       Options
		want, err     string
	}{
		"folder":         {"", "mkdir out; touch out/a b", Options{Artifacts: []string{"out"}}, "out/a", ""},
		"literal":        {"", "touch 'a[1]' b", Options{Artifacts: []string{"a[1]"}}, "a[1]", ""},
		"link to a file": {"", "touch a.1.0 b; ln -s a.1.0 a.1; ln -s $PWD/a.1 a", Options{Artifacts: []string{"a"}}, "a a.1 a.1.0", ""},
		"link to folder": {"", "mkdir d; touch d/x d.x; ln -s d out; ln -s ../out d/up", Options{Artifacts: []string{"out"}}, "d/up d/x out", ""},
		"link to tmp":    {"", "ln -s /tmp/o out; echo > out", Options{}, "/tmp/o out", ""},
		"idle link":      {"", "ln -s /tmp/o out; echo > /tmp/other", Options{}, "out", ""},
		"nothing":        {"", "mkdir out", Options{}, "", "nothing was built"},
		"one glob fails": {"", "mkdir out; touch a out/app", Options{Artifacts: []string{"a", "app"}}, "", "the build wrote out/app"},
		"never written":  {"touch old", "touch new", Options{Artifacts: []string{"old"}}, "", "never wrote: old"},
		"python ran":     {"touch m.py", "env -u PYTHONDONTWRITEBYTECODE /usr/bin/python3 -c 'import m'", Options{}, "", "only empty folders or its own records"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test.options.Source = made(t, test.setup)
			b := built(t, test.options, test.script)
			artifacts, err := b.workspace.Artifacts(b)
			wantError(t, err, test.err)
			var paths []string
			for _, artifact := range artifacts {
				paths = append(paths, artifact.Path)
			}
			wantWords(t, paths, test.want)
		})
	}
}

func TestCompiledBytecodeCounts(t *testing.T) {
	b := built(t, Options{Source: made(t, "touch m.py; echo 'import py_compile as c; c.compile(\"m.py\")' > b.py")}, "/usr/bin/python3 b.py")
	if artifacts, err := b.workspace.Artifacts(b); err != nil || len(artifacts) != 1 || artifacts[0].Bookkeeping != "" {
		t.Errorf("got %v, %v", artifacts, err)
	}
}

func TestAnEnvironmentCountsUnlessItServedTheBuild(t *testing.T) {
	const venv = "mkdir -p .venv/bin; echo | tee .venv/pyvenv.cfg .venv/bin/activate; sleep 0.02; "
	for script, want := range map[string]string{
		venv: "",
		"echo > uv.lock; " + venv + "touch stamp": "",
		venv + "echo > a.whl":                     "python",
	} {
		b := built(t, Options{Source: made(t, "")}, script)
		if artifacts, err := b.workspace.Artifacts(b); err != nil || artifacts[0] != (Artifact{".venv/bin/activate", want}) {
			t.Errorf("%s: got %v, %v", script, artifacts, err)
		}
	}
}

func TestBadOptions(t *testing.T) {
	dir := made(t, "touch file")
	for want, options := range map[string]Options{
		"not a valid glob":     {Source: dir, Artifacts: []string{"out/["}},
		"outside the source":   {Source: dir, Include: []string{"/usr"}},
		"not a directory":      {Source: dir + "/file"},
		"no such file":         {Source: dir + "/missing"},
		"git cannot list the ": {Source: made(t, "git init -q; echo damaged > .git/index")},
	} {
		_, err := Open(t.Context(), options)
		wantError(t, err, want)
	}
}
