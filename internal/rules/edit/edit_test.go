package edit

import (
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestCommandsAreFoundWhereTheyRun(t *testing.T) {
	for _, c := range []struct{ path, text, want string }{
		{"a.sh", `x=$(date +%s | cut -c1) # uname`, "date cut"},
		{"a.sh", `echo 'date' "$(env -i /bin/hostname)"`, "echo hostname"},
		{"a.sh", `sh -c 'uname -r > x'`, "sh uname"},
		{"configure.ac", "AC_DEFINE_UNQUOTED([WHO], [\"`whoami`\"])", "whoami"},
		{"Makefile", "\t@$(TAR) cf $@ $$(find $(DIR)) $(shell date)", "date tar find"},
		{"Makefile", "X := -DX=\"`uname`\" $(call f,(a))", "-DX=`uname` uname"},
		{"a.pl", "my $now = `date`; print 'hostname';", "date"},
		{"a.py", `print("hostname", os.popen("uname -r"), check_output(["id", "-u"]))`, "id uname"},
		{"CMakeLists.txt", "execute_process(COMMAND date +%Y\n  OUTPUT_VARIABLE YEAR)", "date"},
		{"meson.build", `host = run_command('hostname', check: true).stdout()`, "hostname"},
	} {
		f := NewTree("").Add(c.path, c.text+"\n")
		var got []string
		for _, command := range f.Commands(f.Statement(0)) {
			got = append(got, command.Program())
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: got %q, want %q", c.text, got, c.want)
		}
	}
}

func TestOnlyPlainTextFilesOfTheSourceOpen(t *testing.T) {
	outside, root := t.TempDir(), t.TempDir()
	for _, err := range []error{
		os.WriteFile(filepath.Join(outside, "f"), []byte("text"), 0o600), os.WriteFile(filepath.Join(root, "binary"), []byte("a\x00"), 0o600),
		os.Symlink(outside, filepath.Join(root, "folder")), os.Symlink(filepath.Join(outside, "f"), filepath.Join(root, "link")),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	for _, name := range []string{"binary", "folder/f", "link", filepath.Join(outside, "f"), "../" + filepath.Base(outside) + "/f", "."} {
		if NewTree(root).Open(name) != nil {
			t.Errorf("%s opened", name)
		}
	}
}

func TestGitAppliesEveryDiffAndLinesKeepTheirPlaces(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	root := t.TempDir()
	tree := NewTree(root)
	names := []string{"with space", "tab\tand\"quote", "ünï"}
	for i := range 60 {
		name := names[i%3] + string(rune('A'+i/3))
		end := []string{"\n", "\r\n"}[random.IntN(2)]
		var lines []string
		for range 2 + random.IntN(30) {
			lines = append(lines, []string{"a", "b", "-- c", "++ d"}[random.IntN(4)])
		}
		kept := random.IntN(len(lines))
		lines[kept] = "kept"
		text := strings.Join(lines, end) + strings.Repeat(end, random.IntN(2))
		if err := os.WriteFile(filepath.Join(root, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		f := tree.Open(name)
		for range 1 + random.IntN(5) {
			switch line := f.Line(1 + random.IntN(len(lines))); random.IntN(3) {
			case 0:
				f.Before(line, "new", "")
			case 1:
				f.After(line, "after")
			default:
				f.Wrap(line, "(", ")")
			}
			tree.Commit()
		}
		if now := f.LineNow(kept + 1); !strings.Contains(f.In(f.Line(now)), "kept") || f.LineWas(now) != kept+1 {
			t.Errorf("line %d is now %d, which was %d, in %q", kept+1, now, f.LineWas(now), f.Text)
		}
	}
	var patch strings.Builder
	for _, f := range tree.Changed() {
		patch.WriteString(f.Diff())
	}
	git := exec.Command("git", "apply", "--whitespace=nowarn")
	git.Dir, git.Stdin = root, strings.NewReader(patch.String())
	if out, err := git.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	for _, f := range tree.Changed() {
		if got, _ := os.ReadFile(filepath.Join(root, f.Path)); string(got) != f.Text {
			t.Errorf("%s is %q, want %q", f.Path, got, f.Text)
		}
	}
}

func TestOverlappingChangesMakeNone(t *testing.T) {
	tree := NewTree("")
	f := tree.Add("a", "0123456789")
	f.Replace(Span{0, 5}, "x")
	f.Replace(Span{4, 8}, "y")
	if tree.Commit() || f.Text != f.Original {
		t.Errorf("got %q", f.Text)
	}
}

func FuzzReading(f *testing.F) {
	for _, seed := range []string{"\ufeffx=$(a `b` \"", "\t$(shell a $$(b) \\\n c", "run_command('a', [", "COMMAND \"", "a(b[c]).d(e, f)", "\\", "import (\n"} {
		f.Add(seed, 1)
	}
	f.Fuzz(func(t *testing.T, text string, line int) {
		for _, name := range []string{"a.sh", "Makefile", "a.py", "a.pl", "a.go", "CMakeLists.txt", "meson.build", "a.txt"} {
			file := NewTree("").Add(name, text)
			statement := file.Statement(file.Line(line).Start)
			spans := append(file.Definitions(statement), statement, Span{file.Top(), file.Top()})
			for _, c := range file.Commands(statement) {
				spans = append(spans, c.Span, c.Pipeline, c.Output, c.Target, c.Words[0].Span)
			}
			for _, m := range file.Find(statement, `\(`) {
				call, arguments, _ := file.Call(m.Span)
				file.Arguments(arguments)
				spans = append(spans, call, arguments)
			}
			if slices.ContainsFunc(spans, func(s Span) bool { return s.Start < 0 || s.Start > s.End || s.End > len(text) }) {
				t.Errorf("%s: a span of %v lies outside the text", name, spans)
			}
		}
	})
}
