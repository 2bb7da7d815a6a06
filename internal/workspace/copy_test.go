package workspace

import (
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"
)

const commit = "git init -q; git add -A; git commit -qm one; git tag -a -m one v1; "

func TestGitWorksInTheCopy(t *testing.T) {
	const describe = "git diff-index --quiet HEAD || echo edited; git describe --dirty; git status --porcelain"
	for name, test := range map[string]struct{ setup, source, script, want string }{
		"clean":     {"echo a > a; ln -s a link; " + commit, ".", describe, "v1"},
		"edited":    {"echo a > a; " + commit + "echo b > a; echo new > new", ".", describe, "edited v1-dirty M a ?? new"},
		"deleted":   {"touch a b; " + commit + "rm b", ".", describe, "edited v1-dirty D b"},
		"version 4": {"mkdir d; touch d/aa d/ab e; " + commit + "git update-index --index-version 4", ".", describe, "v1"},
		"split":     {"touch a; " + commit + "git update-index --split-index", ".", "git describe --dirty", "v1"},
		"sha256":    {"touch a; git init -q --object-format=sha256; " + commit, ".", describe, "v1"},
		"packed":    {"touch a; " + commit + "git gc -q", ".", describe, "v1"},
		"subfolder": {"mkdir sub; touch sub/a top; " + commit, "sub", describe + "; ls . ../top", "v1 ../top .: a"},
		"untracked": {"touch top; " + commit + "mkdir sub; touch sub/a", "sub", "ls -A ..; ls -A", "tree a"},
		"linked":    {"mkdir main; cd main; touch a; " + commit + "git worktree add -q ../linked", "linked", describe + "; git branch --show-current", "v1 linked"},
		"shallow":   {"mkdir full; cd full; touch a; " + commit + "git commit -q --allow-empty -m two; git clone -q --depth 1 file://$PWD ../shallow", "shallow", "git rev-list --count HEAD", "1"},
		"borrowed":  {"mkdir full; cd full; touch a; " + commit + "git clone -q --shared . ../thin", "thin", describe, "v1"},
		"submodule": {
			"mkdir lib app; cd lib; echo '*.o' > .gitignore; " + commit + "cd ../app; git init -q; git -c protocol.file.allow=always submodule -q add ../lib; " + commit + "touch lib/old.o",
			"app", describe + "; cd lib; git describe --dirty; ls -A; test $(git rev-parse --show-toplevel) = $PWD", "v1 v1 .git .gitignore",
		},
		"commits": {"touch a; " + commit, ".", "touch b; git add b; git commit -qm two; git tag v2; git describe --tags", "v2"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			const state = `find . -printf '%p %C@\n' | sort`
			dir := made(t, test.setup)
			before := shell(t, dir, state)
			// A hook's variables lead to the source's repository.
			w := open(t, Options{Source: dir + "/" + test.source, Env: append(testEnv(t.TempDir()), "GIT_INDEX_FILE="+dir+"/.git/index")})
			wantWords(t, strings.Fields(run(t, newCopy(t, w, usualLayout(w)), test.script)), test.want)
			if shell(t, dir, state) != before {
				t.Error("the source was changed")
			}
		})
	}
}

func TestWhatIsCopied(t *testing.T) {
	const repository = `mkdir -p gen/deep out; printf 'gen\nout\n*.o\n' > .gitignore; touch a forced.o; git init -q; git add -f forced.o; ` +
		commit + "touch new x.o gen/deep/x.h gen/y out/z"
	const caches = "mkdir -p target/debug b/CMakeFiles __pycache__ .venv; touch a target/.rustc_info.json target/debug/app b/CMakeCache.txt __pycache__/a.pyc .venv/CACHEDIR.TAG .venv/pyvenv.cfg"
	for name, test := range map[string]struct {
		setup   string
		options Options
		want    string
	}{
		"git":                    {repository, Options{}, ".gitignore a forced.o new"},
		"include folder":         {repository, Options{Include: []string{"./gen/"}}, ".gitignore a forced.o gen gen/deep gen/deep/x.h gen/y new"},
		"include glob":           {repository, Options{Include: []string{"**/*.h"}}, ".gitignore a forced.o gen gen/deep gen/deep/x.h new"},
		"whole":                  {repository, Options{Whole: true}, ".gitignore a forced.o gen gen/deep gen/deep/x.h gen/y new out out/z x.o"},
		"caches":                 {caches, Options{}, ".venv .venv/CACHEDIR.TAG .venv/pyvenv.cfg a"},
		"packaged":               {"mkdir __pycache__", Options{Packaged: true}, "__pycache__"},
		"in a cache":             {caches + "; rm -r .venv", Options{Include: []string{"target/debug/app"}}, "a target target/debug target/debug/app"},
		"swept cache":            {"mkdir -p node_modules/.cache; touch node_modules/a node_modules/.cache/b", Options{Include: []string{"node_modules"}}, "node_modules node_modules/a"},
		"named cache":            {"mkdir __pycache__; touch __pycache__/a", Options{Include: []string{"__pycache__"}}, "__pycache__ __pycache__/a"},
		"tracked around a cache": {"mkdir target; touch target/keep; " + commit + "mkdir -p target/debug/.fingerprint target/debug/deps; touch target/.rustc_info.json target/debug/deps/a target/debug/.fingerprint/a", Options{}, "target target/.rustc_info.json target/keep"},
		"other scratch":          {"mkdir sandrepro-1 sandrepro-2; touch sandrepro-1/.sandrepro-lock", Options{}, "sandrepro-2"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test.options.Source = made(t, test.setup)
			w := open(t, test.options)
			wantWords(t, strings.Fields(shell(t, newCopy(t, w, usualLayout(w)).Real.Tree,
				`find . -mindepth 1 -name .git -prune -o -printf '%P\n' | LC_ALL=C sort`)), test.want)
		})
	}
}

func TestModesAndTimes(t *testing.T) {
	const setup = "touch -d @1000 old; touch -d @2000 new; chmod 700 old; chmod 400 new; "
	for script, want := range map[string]string{
		setup:          "700 1000 400 2000",
		setup + commit: "775 1999999997 664 1999999998",
	} {
		w := open(t, Options{Source: made(t, script)})
		layout := usualLayout(w)
		layout.Umask, layout.Clock = 0o002, time.Unix(2_000_000_001, 0)
		if !strings.Contains(script, "git") {
			layout.Clock = time.Time{}
		}
		wantWords(t, strings.Fields(shell(t, newCopy(t, w, layout).Real.Tree, "stat -c '%a %Y' old new")), want)
	}
}

func TestTimelineKeepsOrderWithinTheSpan(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	clock := time.Unix(2_000_000_000, 0)
	for range 50 {
		times := make([]time.Time, random.IntN(2000))
		for i := range times {
			times[i] = time.Unix(random.Int64N(1<<random.IntN(36)), random.Int64N(3))
		}
		line := newTimeline(slices.Clone(times))
		for i, old := range times {
			moved, other := line.move(old, clock), times[random.IntN(i+1)]
			if age := clock.Sub(moved); age < time.Second || age > checkoutSpan || moved.Compare(line.move(other, clock)) != old.Compare(other) {
				t.Fatalf("%v became %v, and %v became %v", old, moved, other, line.move(other, clock))
			}
		}
	}
}

func TestLinksLeadWhereTheyDid(t *testing.T) {
	dir := made(t, `mkdir -p src/d; echo out > outside; echo in > src/file; ln -s src alias; cd src
		ln -s $PWD/file d/absolute; ln -s ../src/file around; ln -s $PWD/../alias/file aliased; ln -s $PWD/later dangling
		ln -s ../outside escaping; ln -s loop loop; ln -s ../nowhere lost`)
	w := open(t, Options{Source: dir + "/src"})
	got := run(t, newCopy(t, w, usualLayout(w)), "readlink d/absolute around aliased dangling loop lost; cat escaping")
	wantWords(t, strings.Fields(got), "../file file file later loop ../nowhere out")
}

func TestSourceThatChangesMeanwhile(t *testing.T) {
	for script, want := range map[string]string{"cp input out": "", "cp log out": "log changed while"} {
		dir := made(t, "echo 1 > log; touch input gone")
		w := open(t, Options{Source: dir})
		shell(t, dir, "echo 2 >> log; rm gone")
		b := newCopy(t, w, usualLayout(w))
		wantWords(t, strings.Fields(run(t, b, "ls; stat -c %s log; "+script)), "input log 2")
		wantError(t, CheckCopies(b), want)
	}
}

func TestScratchKeepsOutOfTheSource(t *testing.T) {
	dir := made(t, "mkdir tmp")
	t.Setenv("TMPDIR", dir+"/tmp")
	open(t, Options{Source: dir})
	if entries, err := os.ReadDir(dir + "/tmp"); err != nil || len(entries) > 0 {
		t.Errorf("the source holds %v (%v)", entries, err)
	}
}

func TestLeftBehind(t *testing.T) {
	dir := made(t, "mkdir -p gen node_modules sub; touch gen/a.h sub/.env sub/a unused.o; printf 'gen\n.env\n*.o\nnode_modules\n' > .gitignore; git init -q")
	b := built(t, Options{Source: dir}, "cat gen/a.h gen/never || true")
	wantWords(t, b.LeftBehind(b.trace, ""), "gen")
	wantWords(t, b.LeftBehind(nil, "No rule to make target 'gen/a.h', needed by 'all'."), "gen")
	wantWords(t, b.LeftBehind(nil, "cannot open .env: no such file"), "sub/.env")
	wantWords(t, b.LeftBehind(nil, "sh: 1: tsc: not found"), "node_modules")
	wantWords(t, b.LeftBehind(nil, "syntax error"), "")
}
