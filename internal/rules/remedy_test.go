package rules

import (
	"cmp"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sandrepro/sandrepro/internal/guard"
	"github.com/sandrepro/sandrepro/report"
)

const marker = "👉"

// edited returns a file after the best remedy for the line that holds the marker, or else its first.
func edited(cause, path, text string) string {
	before, _, found := strings.Cut(text, marker)
	line := 1
	if found {
		line += strings.Count(before, "\n")
	}
	p := NewProject("")
	f := p.Tree.Add(path, strings.Replace(text, marker, "", 1))
	if remedies := p.Remedies(Leak{Cause: cause, Source: &report.Source{Path: path, Line: line}, Artifact: "bin/app"}); len(remedies) > 0 && remedies[0].Rule != "" {
		remedies[0].Apply(p.Tree)
	}
	return f.Text
}

func TestEdits(t *testing.T) {
	for _, c := range []struct{ cause, path, text, want string }{
		{byHost, "a.m4", "[host=`hostname -f 2>/dev/null || uname -n || echo none`", "[host=localhost"},
		{byHost, "Makefile.in", "\t$(CC) -c v.c \\\n\t-DHOST=\"\\\"`hostname`\\\"\"", "\t$(CC) -c v.c \\\n\t-DHOST=\"\\\"localhost\\\"\""},
		{byHost, "Makefile", "\techo $$(hostname) > $@", "\techo localhost > $@"},
		{byHost, "a.pl", "my $host = `hostname`;", "my $host = `echo localhost`;"},
		{byHost, "meson.build", "h = run_command('hostname', check: true)", "h = run_command('echo', 'localhost', check: true)"},
		{byHost, "a.py", "print('socket.gethostname()', f'{socket.gethostname()}')", `print('socket.gethostname()', f'{"localhost"}')`},
		{byKernel, "CMakeLists.txt", "execute_process(COMMAND uname -srm\n👉  OUTPUT_VARIABLE OS)", "execute_process(COMMAND uname -sm\n  OUTPUT_VARIABLE OS)"},
		{byKernel, "Makefile", "OS = $(shell uname -a)\nall:\n👉\techo $(OS) > x", "OS = $(shell uname -sm)\nall:\n\techo $(OS) > x"},
		{byUser, "a.sh", "\ufefftar czf a.tgz dir\r\n", "\ufefftar czf a.tgz --owner=0 --group=0 --numeric-owner dir\r\n"},
		{byUser, "a.sh", `echo "$USER" '$USER' \$USER # $USER`, `echo "unknown" '$USER' \$USER # $USER`},
		{byOrder, "a.sh", "zip -qr a.zip d e", "find -L d e | LC_ALL=C sort | zip -q -@ a.zip"},
		{byOrder, "a.sh", `find . -exec sha1sum {} \; > sums`, "find . -print0 | LC_ALL=C sort -z | xargs -0r -n1 sha1sum > sums"},
		{byOrder, "a.sh", "find . 2>/dev/null | cpio -o", "find . 2>/dev/null | LC_ALL=C sort | cpio -o"},
		{byOrder, "a.py", `for p in Path("a)").parent.glob("*"):`, `for p in sorted(Path("a)").parent.glob("*")):`},
		{byOrder, "a.py", "for top, _, names in os.walk(d):\n  use(names)", "for top, folders, names in os.walk(d):\n  folders.sort()\n  names.sort()\n  use(names)"},
		{byOrder, "a.pl", "while (my $f = readdir($dir)) {", "foreach my $f (sort readdir $dir) {"},
		{byOrder, "a.pl", "my @all = grep { /c$/ } readdir D;", "my @all = grep { /c$/ } sort readdir D;"},
		{byOrder, "a.js", "fs.readdirSync(dir).forEach(f)", "fs.readdirSync(dir).sort().forEach(f)"},
		{byOrder, "a.rb", "Dir.entries(d).each", "Dir.entries(d).sort.each"},
		{byOrder, "a.tcl", "foreach f [eval glob $args] {", "foreach f [lsort [eval glob $args]] {"},
		{byLocale, "Makefile", "SRC := $(wildcard $(D)/*.c)", "SRC := $(sort $(wildcard $(D)/*.c))"},
		{byLocale, "Makefile", "\tcat a | sort -f | uniq", "\tcat a | LC_ALL=C sort -f | uniq"},
		{byChance, "a.pl", "for (keys %h) {}\nmy $n = keys %h;\nprint join ',', keys %h;", "for (sort keys %h) {}\nmy $n = keys %h;\nprint join ',', sort keys %h;"},
		{byChance, "a.py", "seen = set(words)\nseen.add(1)\nprint(','.join(seen))", "seen = set(words)\nseen.add(1)\nprint(','.join(sorted(seen)))"},
		{byPath, "Makefile", "LDFLAGS = -Wl,-rpath,$(CURDIR)/lib", "LDFLAGS = -Wl,-rpath,'$$ORIGIN/../lib'"},
		{byPath, "Makefile", `X = -DFLAGS='"$(CFLAGS)"'`, `X = -DFLAGS='"$(subst $(CURDIR),.,$(CFLAGS))"'`},
		{byPath, "a.sh", "go build -o x .", "go build -trimpath -o x ."},
		{byCPUModel, "Makefile", "CFLAGS = -O2 -march=native -Wall", "CFLAGS = -O2 -Wall"},
		{byTime, "a.sh", "jar cfe a.jar Main -C d .", "jar --date=2000-01-01T00:00:00Z -c -f a.jar -e Main -C d ."},
		{byTime, "a.sh", "ar cru a.a a.o", "ar crD a.a a.o"},
		{byTime, "build.xml", "<jar\tdestfile=\"a>b\"\n\t\tbasedir='d'>", "<jar\tdestfile=\"a>b\"\n\t\tbasedir='d'\n\t\tmodificationtime=\"01/01/2000 12:00 PM\">"},
		{byHost, "a.sh", "id=$(hostname | cksum)", "id=$(echo localhost | cksum)"},
		{byHost, "package.json", `"x": "echo \"on $(hostname)\""`, `"x": "echo \"on $(echo localhost)\""`},
		{byTime, "Makefile", epochName + " ?= $(shell date +%s)", epochName + " ?= $(shell git log -1 --format=%ct 2>/dev/null || echo 946684800)"},
		{byChance, "a.sh", "gcc -flto -c -o a.o a.c", "gcc -frandom-seed=a.o -flto -c -o a.o a.c"},
		{byShell, "a.sh", `echo -e "a\tb"`, `printf '%b\n' "a\tb"`},
		{byVCS, "a.sh", "v=$(git rev-parse --short HEAD)", "v=$(git rev-parse --short=12 HEAD)"},
		{byPath, "Makefile", "CFLAGS = -g", `CFLAGS = -g -ffile-prefix-map="$(CURDIR)"=.`},
		{byPath, "Makefile", "CFLAGS = -g\na:\n\tmake CFLAGS=\"$(CFLAGS)\"", "CFLAGS = -g -ffile-prefix-map='$(CURDIR)'=.\na:\n\tmake CFLAGS=\"$(CFLAGS)\""},
		{byPath, "a.sh", `CFLAGS="-g"`, `CFLAGS="-g -ffile-prefix-map=${PWD%% *}=."`},
		{byZone, "a.js", "d.toLocaleDateString('de') + d.toLocaleString(l, { a })", "d.toLocaleDateString('de', { timeZone: 'UTC' }) + d.toLocaleString(l, { timeZone: 'UTC', a })"},

		// What has no safe edit stays.
		{byCPUs, "a.sh", `make -j"$(nproc)"`, ""},
		{byCPUs, "a.sh", "jobs=$(nproc)\nmake -j$jobs", ""},
		{byChance, "a.sh", "key=$(head -c16 /dev/urandom)", ""},
		{byKernel, "a.sh", "major=$(uname -r | cut -d. -f1)", ""},
		{byPath, "a.sh", `export LD_LIBRARY_PATH=$PWD/lib`, ""},
		{byTime, "a.sh", "date -r NEWS", ""},
		{byTime, "a.sh", "tar xf a.tar", ""},
	} {
		if got := edited(c.cause, c.path, c.text); got != cmp.Or(c.want, c.text) {
			t.Errorf("%s in %s:\n%s\ngot\n%s\nwant\n%s", c.cause, c.path, c.text, got, c.want)
		}
	}
}

func TestAnEditedTimeIsTheVariableThenTheCommitThenAConstant(t *testing.T) {
	for path, c := range map[string]struct{ command, text string }{
		"a.sh":        {"sh a.sh", "#!/bin/sh\nset -eu\ncd .\n👉echo \"in `date +%Y`\"\n"},
		"piped.sh":    {"sh piped.sh", "date | cat\n"},
		"Makefile":    {"make -s", "👉YEAR := $(shell date +%Y)\nall:\n\techo $(YEAR)\n"},
		"Makefile.in": {"make -sf Makefile.in", "all:\n👉\techo \"\\\"`date`\\\"\"\n"},
		"a.py":        {"python3 a.py", "\"\"\"Text.\"\"\"\nfrom datetime import datetime\ndef f():\n👉    print(f\"{datetime.now()}\")\nf()\n"},
		"b.py":        {"python3 b.py", "import datetime\n👉print(datetime.date.today().year)\n"},
		"a.pl":        {"perl a.pl", "use strict;\n👉print scalar localtime;\n"},
		"b.pl":        {"perl b.pl", "print `date`;\n"},
		"a.rb":        {"ruby a.rb", "puts \"in #{Time.now.strftime '%Y'}\"\n"},
		"a.js":        {"node a.js", "'use strict';\n👉console.log(new Date().toISOString());\n"},
		"a.mjs":       {"node a.mjs", "import os from 'os';\n👉console.log(new Date(Date.now()));\n"},
		"a.go":        {"go run a.go", "package main\n\nimport \"time\"\n\nfunc main() {\n👉\tprintln(time.Now().Year())\n}\n"},
		"a.cmake":     {"cmake -P a.cmake", "string(TIMESTAMP year \"%Y\")\nmessage(${year})\n"},
		"b.cmake":     {"cmake -P b.cmake", "execute_process(COMMAND date +%Y)\n"},
	} {
		t.Run(path, func(t *testing.T) {
			t.Parallel()
			folder, text := t.TempDir(), edited(byTime, path, c.text)
			if err := os.WriteFile(filepath.Join(folder, path), []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
			const commit = "git init -q && GIT_COMMITTER_DATE='1300000000 +0000' git -c user.name=a -c user.email=a@b commit -q --allow-empty -m a && "
			for _, step := range [][2]string{{"", "2000"}, {commit, "2011"}, {"SOURCE_DATE_EPOCH=1600000000 ", "2020"}} {
				command := exec.Command("sh", "-c", "unset SOURCE_DATE_EPOCH; export TZ=UTC+9; "+step[0]+c.command)
				command.Dir = folder
				if out, err := command.CombinedOutput(); err != nil || !strings.Contains(string(out), step[1]) {
					t.Errorf("want %s, got %q (%v) from\n%s", step[1], out, err, text)
				}
			}
		})
	}
}

func TestEditsOfTimes(t *testing.T) {
	for _, c := range []struct{ path, text, has, no string }{
		{"a.js", "y = new Date().getFullYear() + other.getDate()", `getUTCFullYear.*other\.getDate`, ""},
		{"a.js", "const d = new Date();\nuse(d.getMonth());", `d\.getUTCMonth`, ""},
		{"a.py", "from datetime import datetime\n👉y = datetime.fromtimestamp(time.time()).year", `, timezone\.utc\)\.year`, ""},
		{"a.erb", "<p>\n👉<%= Time.now %>", `^<p>\n<%= Time\.at\(Integer\(ENV`, ""},
		{"a.cmake", "execute_process(COMMAND date +%F OUTPUT_VARIABLE D OUTPUT_STRIP_TRAILING_WHITESPACE)", `string\(TIMESTAMP D "%Y-%m-%d" UTC\)`, "sh -c"},
		{"a.cmake", "execute_process(COMMAND date +%F OUTPUT_VARIABLE D)", "sh -c", "TIMESTAMP"},
		{"a.py", "import zipfile\n👉with zipfile.ZipFile(n, 'w') as z:\n  z.write(p)", `(?s)def write_member.*write_member\(z, p\)`, `z\.write\(`},
	} {
		if got := edited(byTime, c.path, c.text); !matches(c.has, got) || matches(c.no, got) {
			t.Errorf("%s became\n%s", c.text, got)
		}
	}
}

func TestAMakefileDefinesTheTimeOnce(t *testing.T) {
	p := NewProject("")
	f := p.Tree.Add("Makefile", "a:\n\tdate > a\n\tpod2man b\n")
	for _, line := range list(2, 3) {
		leak := ranBy(byTime, "a", "sh", "make")
		leak.Source = &report.Source{Path: f.Path, Line: f.LineNow(line)}
		p.Remedies(leak)[0].Apply(p.Tree)
	}
	if strings.Count(f.Text, epochRemark) != 1 || strings.Contains(f.Text, "BUILD_EPOCH") || !f.Has(`^export `+epochName) {
		t.Errorf("got\n%s", f.Text)
	}
}

func TestCuresStayOnTheirLine(t *testing.T) {
	if got := Cures(byOrder, "a.py", "x = os.listdir(d)\n", 1); len(got) != 1 || got[0] != "x = sorted(os.listdir(d))\n" {
		t.Errorf("got %q", got)
	}
	if got := Cures(byEnvironment, "a.sh", "echo $COLUMNS\n", 1); len(got) > 0 {
		t.Errorf("a setting for the whole script proves no line, but got %q", got)
	}
}

func TestNoJumbleOfWordsMakesARuleFail(t *testing.T) {
	words := strings.Split("tar cf|zip -r|jar cfe|find|-exec|{}|+|date|uname -a|hostname|du -s|ar r|echo|cpio -o|convert|mksquashfs|xargs -P2|sort|"+
		"$(|$(shell|$$(|)|`|\"|'|\\|\n|\n\t|;|&&|>>|>|a|$PWD|-g|x=|os.listdir(|set(|time.time()|keys %h|COMMAND|run([|,|#|<<E|é", "|")
	random := rand.New(rand.NewPCG(3, 4))
	causes := list(byTime, byOrder, byUser, byHost, byUmask, byPath, byChance, byShell, byFilesystem, byScheduling)
	for range 4000 {
		var jumble strings.Builder
		for range 1 + random.IntN(8) {
			jumble.WriteString(words[random.IntN(len(words))] + list("", " ", " ", " | ")[random.IntN(4)])
		}
		cause, path := causes[random.IntN(len(causes))], list("a.sh", "a.sh", "Makefile", "a.py", "a.pl", "CMakeLists.txt")[random.IntN(6)]
		if err := guard.Call(func() error { Cures(cause, path, jumble.String(), 1+random.IntN(2)); return nil }); err != nil {
			t.Fatalf("%s in %s with %q: %v", cause, path, jumble.String(), err)
		}
	}
}

func FuzzRemedies(f *testing.F) {
	for _, seed := range []string{"tar c", "zip -r a", "jar cf", "x=`date", "\t$(shell find -exec {} +)", "du -s \"", "ar r", "echo -e", "cpio -o", "convert", "mksquashfs a"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, cause := range list(byTime, byOrder, byUser, byUmask, byPath, byChance, byShell, byFilesystem) {
			for _, path := range list("a.sh", "Makefile", "a.py", "CMakeLists.txt") {
				for _, cured := range Cures(cause, path, text, 1) {
					if cured == text {
						t.Errorf("%s in %s: a cure changes nothing", cause, path)
					}
				}
			}
		}
	})
}

// No test runs Gradle or Lua, so nothing else would see a slip in their code.
func TestGradleAndLuaReadTheEpoch(t *testing.T) {
	if got := edited(byTime, "build.gradle", "def built = new Date()\n"); !strings.Contains(got, "System.getenv('SOURCE_DATE_EPOCH')") {
		t.Errorf("Gradle's edit is\n%s", got)
	}
	leak := Leak{Cause: byTime, Source: &report.Source{Path: "a.lua", Line: 1, Text: "print(os.date())"}}
	if hint := Explain(leak).Hint; !strings.Contains(hint, `os.getenv("SOURCE_DATE_EPOCH")`) {
		t.Errorf("Lua's hint is %q", hint)
	}
}
